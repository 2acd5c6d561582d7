#include "plugin/function_addresses.hpp"

#include "format/digest.hpp"
#include "format/indirect_calls.hpp"
#include "ir/assertion.hpp"
#include "plugin/faults.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace spoke::plugin {
namespace {

constexpr std::int64_t slot_bytes = 8;

std::string key_of(const FunctionType& type, std::optional<std::int64_t> slot) {
  std::string text;
  raw_string_ostream(text) << type;
  return format::digest::of(text).hex().substr(0, 16) + '.' +
         (slot ? std::to_string(*slot) : std::string(format::any_slot));
}

bool is_callee(const Use& use) {
  const auto* call = dyn_cast<CallBase>(use.getUser());
  return call != nullptr && call->isCallee(&use);
}

/// In a virtual table, the functions follow the class's type information.
std::optional<std::int64_t> slot_of(const Use& use) {
  if (!isa<ConstantArray>(use.getUser())) return {};
  for (std::int64_t before = use.getOperandNo(); before-- > 0;) {
    if (use.getUser()->getOperand(before)->getName().starts_with("_ZTI"))
      return use.getOperandNo() - before - 1;
  }
  return {};
}

/// A virtual call loads the table's address from the object, then the function's from a fixed place in it.
std::optional<std::int64_t> slot_of(const CallBase& call) {
  const auto* entry = dyn_cast<LoadInst>(call.getCalledOperand());
  if (entry == nullptr) return {};
  std::int64_t offset = 0;
  const Value* table =
      GetPointerBaseWithConstantOffset(entry->getPointerOperand(), offset, call.getDataLayout());
  return isa<LoadInst>(table) ? std::optional(offset / slot_bytes) : std::nullopt;
}

class numberer {
public:
  explicit numberer(device_module& device) : device_(device), code_(*device.code) {}

  void run() {
    for (Function& function : code_) {
      if (function.getName().starts_with(format::table_prefix)) device_.exports.push_back(&function);
    }
    // Offering a callee adds an export, and may simplify code that was already seen.
    for (std::size_t known = SIZE_MAX; known != device_.exports.size();) {
      known = device_.exports.size();
      find_addresses();
      for (const auto& [target, slot] : addresses_) offer(*target, slot);
    }

    for (Function& function : make_early_inc_range(code_)) {
      for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        if (auto* call = dyn_cast<CallInst>(&instruction);
            call != nullptr && !isa<Function, InlineAsm>(call->getCalledOperand()))
          redirect(*call);
      }
    }
    for (const auto& [function, number] : numbers_) {
      Constant* address = ConstantExpr::getIntToPtr(
          ConstantInt::get(Type::getInt64Ty(code_.getContext()), number), function->getType());
      function->replaceUsesWithIf(address, [](const Use& use) { return !is_callee(use); });
    }
    for (GlobalVariable* table : tables_) {
      if (table->getName().starts_with("_ZTI")) {
        keep_only_name(*table);
      } else if (table->isDeclaration()) {
        import_table(*table);
      }
    }
  }

private:
  void find_addresses() {
    reached_.clear();
    addresses_.clear();
    tables_.clear();
    reached_.insert_range(device_.entries);
    reached_.insert_range(device_.exports);
    // NOLINTNEXTLINE(modernize-loop-convert): a visit adds to the list.
    for (std::size_t next = 0; next < reached_.size(); ++next) visit(*reached_[next]);
  }

  void visit(Constant& value) {
    auto* variable = dyn_cast<GlobalVariable>(&value);
    if (variable != nullptr && is_type_table(*variable)) tables_.push_back(variable);
    if (auto* function = dyn_cast<Function>(&value)) {
      for (Instruction& instruction : instructions(*function)) visit_operands(instruction);
    } else if (!value.getName().starts_with("_ZTI")) {
      visit_operands(value);
    }
  }

  void visit_operands(User& user) {
    for (const Use& use : user.operands()) {
      auto* constant = dyn_cast<Constant>(use);
      if (constant == nullptr || isa<ConstantData>(constant)) continue;
      if (isa<Function>(constant) && !is_callee(use)) {
        addresses_.emplace_back(cast<Function>(constant), slot_of(use));
      } else {
        reached_.insert(constant);
      }
    }
  }

  /// Even, since an odd pointer to a member function is the place of a virtual one.
  std::uint64_t number_of(Function& function) {
    if (was_internal(function) && unit_digest_.empty())
      unit_digest_ = format::digest::of(bitcode_of(code_)).hex();
    const std::string name = function.getName().str() + (was_internal(function) ? unit_digest_ : "");
    return numbers_[&function] = format::digest::of(name).low << 1;
  }

  void offer(Function& target, std::optional<std::int64_t> slot) {
    const std::string symbol = std::string(format::callee_prefix) + key_of(*target.getFunctionType(), slot) +
                               '.' + utohexstr(number_of(target));
    if (target.isVarArg() || code_.getFunction(symbol) != nullptr) return;
    Function* callee =
        Function::Create(target.getFunctionType(), GlobalValue::ExternalLinkage, symbol, code_);
    IRBuilder<> builder(BasicBlock::Create(code_.getContext(), "", callee));
    CallInst* call = builder.CreateCall(&target, SmallVector<Value*>(make_pointer_range(callee->args())));
    call->setAttributes(target.getAttributes().removeFnAttributes(code_.getContext()));
    call->setCallingConv(target.getCallingConv());
    builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);

    // The target itself is simplified, so that the callee stays a mere call, which needs no source locations.
    if (const std::optional<std::string> fault = settle_faults(target.isDeclaration() ? *callee : target)) {
      // The unit that defines it may offer it.
      if (target.isDeclaration()) return callee->eraseFromParent();
      callee->deleteBody();
      define_failure(*callee, target, *fault);
    }
    device_.exports.push_back(callee);
  }

  /// Classes often have virtual functions that only the host calls, so this cannot be an error until it is
  /// run.
  void define_failure(Function& callee, const Function& target, const std::string& fault) {
    IRBuilder<> builder(BasicBlock::Create(code_.getContext(), "", &callee));
    ir::fail_assertion(builder, "a kernel cannot " + fault, code_.getSourceFileName(),
                       demangle(target.getName()));
  }

  void redirect(CallInst& call) {
    SmallVector<Type*> parameters(call.getFunctionType()->params());
    SmallVector<Value*> arguments(call.args());
    parameters.push_back(call.getCalledOperand()->getType());
    arguments.push_back(call.getCalledOperand());
    const FunctionCallee choice = code_.getOrInsertFunction(
        std::string(format::call_prefix) + key_of(*call.getFunctionType(), slot_of(call)),
        FunctionType::get(call.getType(), parameters, false));
    call.replaceAllUsesWith(IRBuilder<>(&call).CreateCall(choice, arguments));
    call.eraseFromParent();
  }

  /// std::type_info is a virtual table and a name, by which types are compared.
  void keep_only_name(GlobalVariable& information) {
    IRBuilder<> builder(code_.getContext());
    define(information, ConstantStruct::getAnon({ConstantPointerNull::get(builder.getPtrTy()),
                                                 builder.CreateGlobalString(
                                                     information.getName().drop_front(4), "", 0, &code_)}));
  }

  /// If no unit has it, an empty table stands in, through which every call fails its assertion.
  void import_table(GlobalVariable& table) {
    define(table, Constant::getNullValue(table.getValueType()));
    convertUsersOfConstantsToInstructions({&table});
    const FunctionCallee getter =
        code_.getOrInsertFunction(std::string(format::table_prefix) + table.getName().str(), table.getType());
    for (Use* use : to_vector(make_pointer_range(table.uses()))) {
      auto* user = dyn_cast<Instruction>(use->getUser());
      if (user == nullptr) continue;
      auto* phi = dyn_cast<PHINode>(user);
      IRBuilder<> builder(phi != nullptr ? phi->getIncomingBlock(*use)->getTerminator() : user);
      Value* found = builder.CreateCall(getter);
      use->set(builder.CreateSelect(builder.CreateIsNull(found), &table, found));
    }
  }

  static void define(GlobalVariable& variable, Constant* value) {
    variable.replaceInitializer(value);
    variable.setLinkage(GlobalValue::InternalLinkage);
    variable.setConstant(true);
  }

  device_module& device_;
  Module& code_;
  SetVector<Constant*> reached_;
  /// The functions whose addresses are reached, with their slots.
  std::vector<std::pair<Function*, std::optional<std::int64_t>>> addresses_;
  MapVector<Function*, std::uint64_t> numbers_;
  std::vector<GlobalVariable*> tables_;
  std::string unit_digest_;
};

}  // namespace

void number_functions(device_module& device) { numberer(device).run(); }

}  // namespace spoke::plugin
