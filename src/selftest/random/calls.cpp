// Functions that stay functions: called by name, through a pointer, or by themselves.
#include "format/indirect_calls.hpp"
#include "selftest/random/writer.hpp"

#include <llvm/ADT/SmallVectorExtras.h>

namespace spoke::random {

using llvm::Function;

/// Its parameters stand for `passed`, and `here` is made of them. The last is the depth that is left.
Function* writer::define_function(dice d, context here, const std::vector<Value*>& passed, Type* result,
                                  bool is_recursive) const {
  const auto types = llvm::map_to_vector(passed, [](const Value* value) { return value->getType(); });
  auto* function = Function::Create(llvm::FunctionType::get(result, types, false), Function::InternalLinkage,
                                    "function", module_);
  function->setConvergent();
  if (d.chance(85)) function->addFnAttr(llvm::Attribute::NoInline);

  writer inner(module_, plan_, left_out_, parts_);
  static_cast<kernel_state&>(inner) = *this;
  inner.function_ = function;
  inner.ir_.SetInsertPoint(inner.new_block("entry"));
  llvm::Argument* next = function->getArg(1);
  for (Value** value : inner.launch_values()) *value = next++;
  for (variable& each : here.variables) {
    Value* given = next++;
    each.address = given->getType()->isPointerTy() ? given : inner.allocate(each.type);
    if (each.address != given) inner.store(given, each);
  }
  for (private_array& each : here.arrays) each.address = next++;

  const variable answer{{inner.allocate(result), result}, spread::by_item, false};
  inner.store(inner.expression(d.split(), here, result, spread::by_item, 1), answer);
  here.variables.push_back(answer);
  llvm::BasicBlock* exit = inner.new_block("return");
  here.targets.assign(2, {exit, here.control});
  inner.block(d.split(), here);
  if (is_recursive) {
    std::vector<Value*> deeper;
    for (llvm::Argument& given : function->args()) deeper.push_back(&given);
    deeper.back() = inner.ir_.CreateSub(next, inner.ir_.getInt32(1));
    inner.branch(
        inner.ir_.CreateIsNull(next), [] {},
        [&] { inner.assign(d.split(), here, inner.ir_.CreateCall(function, deeper)); });
    if (d.chance(50)) inner.block(d.split(), here);
  }
  inner.ir_.CreateBr(exit);
  inner.ir_.SetInsertPoint(exit);
  inner.ir_.CreateRet(inner.load(answer));
  return function;
}

std::vector<Value**> writer::launch_values() {
  std::vector<Value**> values = {&item_,
                                 &item_count_,
                                 &local_item_,
                                 &group_size_,
                                 &shared_regions_[1].address,
                                 &shared_regions_[2].address};
  std::erase_if(values, [](Value** value) { return *value == nullptr; });
  return values;
}

/// Writes what the plugin makes of a call through a pointer.
Value* writer::call_one_of(dice d, const context& here, llvm::ArrayRef<Function*> callees,
                           std::vector<Value*> passed) {
  const std::string key = std::to_string(d.bits()) + '.' + std::string(format::any_slot);
  // Images have manifests that keep callees alive. Here a branch that is never taken does.
  for (const auto& [index, callee] : llvm::enumerate(callees)) {
    callee->setName(std::string(format::callee_prefix) + key + '.' + std::to_string(2 * index + 2));
    branch(ir_.getFalse(), [&, one = callee] { ir_.CreateCall(one, passed); }, [] {});
  }
  Value* number = ir_.CreateSelect(condition(d.split(), here, any_spread(d, spread::by_item), 1),
                                   ir_.getInt64(2), ir_.getInt64(4));
  passed.push_back(ir_.CreateIntToPtr(number, ir_.getPtrTy()));
  std::vector<Type*> types = callees.front()->getFunctionType()->params().vec();
  types.push_back(ir_.getPtrTy());
  return ir_.CreateCall(
      module_.getOrInsertFunction(std::string(format::call_prefix) + key,
                                  llvm::FunctionType::get(callees.front()->getReturnType(), types, false)),
      passed);
}

void writer::call_function(dice d, const context& here) {
  const bool is_indirect = d.chance(30);
  const bool is_recursive = d.chance(30) && plan_.may_recurse;
  const context inner = here.within(is_indirect || is_recursive ? spread::by_item : here.control);
  std::vector<Value*> passed = {function_->getArg(0)};
  for (Value** value : launch_values()) passed.push_back(*value);
  for (const variable& each : here.variables) passed.push_back(d.chance(25) ? each.address : load(each));
  for (const private_array& each : here.arrays) passed.push_back(each.address);
  passed.push_back(
      ir_.CreateAnd(expression(d.split(), here, ir_.getInt32Ty(), any_spread(d, spread::by_item), 1), 3));

  Type* result = any_type(d);
  std::vector<Function*> callees(is_indirect ? 2 : 1);
  for (Function*& callee : callees) callee = define_function(d.split(), inner, passed, result, is_recursive);
  for (int calls = d.between(1, 2); calls > 0; --calls) {
    Value* answer = is_indirect && calls == 1 ? call_one_of(d.split(), here, callees, passed)
                                              : ir_.CreateCall(callees.front(), passed);
    assign(d.split(), here, answer);
  }
}

}  // namespace spoke::random
