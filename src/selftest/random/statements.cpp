// Control flow, and the kernel as a whole. Every loop and tangle has a counter that ends it.
#include "selftest/random/writer.hpp"

#include <spoke/builtins.hpp>

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>

#include <stdexcept>

namespace spoke::random {

using llvm::BasicBlock;
using llvm::ConstantInt;

BasicBlock* writer::new_block(const char* name) {
  return BasicBlock::Create(ir_.getContext(), name, function_);
}

void writer::branch(Value* test, body if_true, body if_false) {
  BasicBlock* arms[] = {new_block("then"), new_block("else")};
  ir_.CreateCondBr(test, arms[0], arms[1]);
  BasicBlock* after = BasicBlock::Create(ir_.getContext(), "endif");
  for (BasicBlock* arm : arms) {
    ir_.SetInsertPoint(arm);
    (arm == arms[0] ? if_true : if_false)();
    ir_.CreateBr(after);
  }
  after->insertInto(function_);
  ir_.SetInsertPoint(after);
}

/// A `value` that is given may differ among work-items.
void writer::assign(dice d, const context& here, Value* value) {
  std::vector<variable> allowed;
  for (const variable& candidate : here.variables) {
    const spread needed = value != nullptr ? spread::by_item : here.control;
    if (!candidate.is_counter && candidate.limit >= needed) allowed.push_back(candidate);
  }
  const variable target = d.pick_from(allowed);
  value = value != nullptr ? convert(d.split(), value, target.type)
                           : expression(d.split(), here, target.type, target.limit, d.between(0, 3));
  // Mostly the old value is mixed in, so that a wrong one still shows at the end.
  if (d.chance(70)) {
    const auto mix = target.type->isFPOrFPVectorTy() ? llvm::Instruction::FAdd : llvm::Instruction::Add;
    value = ir_.CreateBinOp(mix, load(target), value);
  }
  store(value, target);
}

/// A conditional break, continue or return, of any enclosing construct.
void writer::jump(dice d, const context& here) {
  const jump_target target =
      d.chance(70) ? here.targets[here.targets.size() - 1 - d.below(2)] : d.pick_from(here.targets);
  if (target.limit < here.control) return;
  const spread test = any_spread(d, target.limit);
  Value* taken = condition(d.split(), here, test, 1);
  if (d.chance(60)) taken = ir_.CreateAnd(taken, condition(d.split(), here, test, 0));
  branch(
      taken,
      [&] {
        if (d.chance(40)) assign(d, here.within(test));
        ir_.CreateBr(target.block);
        ir_.SetInsertPoint(new_block("unreached"));
      },
      [] {});
}

void writer::choice(dice d, const context& here) {
  const spread test = any_spread(d, spread::by_item);
  const context inner = here.within(test);
  branch(
      condition(d.split(), here, test, 1), [&] { block(d.split(), inner); },
      [&] {
        if (d.chance(50)) block(d.split(), inner);
      });
}

void writer::multiway(dice d, const context& here) {
  const spread test = any_spread(d, spread::by_item);
  Value* selector = ir_.CreateAnd(expression(d.split(), here, ir_.getInt32Ty(), test, 1), 7);
  std::vector<BasicBlock*> arms(d.between(3, 5));
  for (BasicBlock*& arm : arms) arm = new_block("case");
  llvm::SwitchInst* dispatch = ir_.CreateSwitch(selector, d.pick_from(arms));
  for (unsigned value = 0; value < 8; ++value) {
    if (d.chance(70)) dispatch->addCase(ir_.getInt32(value), d.pick_from(arms));
  }
  // The last block is the end of the switch. Some cases fall through.
  for (std::size_t i = 0; i + 1 < arms.size(); ++i) {
    ir_.SetInsertPoint(arms[i]);
    statement(d.split(), here.within(test));
    ir_.CreateBr(d.chance(30) ? arms[i + 1] : arms.back());
  }
  ir_.SetInsertPoint(arms.back());
}

void writer::loop(dice d, const context& here) {
  context inner = here.within(any_spread(d, spread::by_item));
  Type* type = any_integer_type(d);
  const variable counter{{allocate(type), type}, inner.control, true};
  const auto small = [&](unsigned mask) {
    return ir_.CreateAnd(expression(d.split(), here, type, any_spread(d, inner.control), 1), mask);
  };
  Value* start = d.chance(60) ? ConstantInt::get(type, 0) : small(d.pick({1, 31}));
  const unsigned step = d.pick({1, 1, 1, 2, 8});
  Value* trips =
      d.chance(30) ? ConstantInt::get(type, d.between(1, 5)) : small(here.nesting_left > 1 ? 3 : 7);
  Value* end = ir_.CreateAdd(start, ir_.CreateMul(trips, ConstantInt::get(type, step)));
  store(start, counter);

  BasicBlock* head = new_block("for");
  BasicBlock* inside = new_block("do");
  BasicBlock* next = new_block("next");
  BasicBlock* after = new_block("endfor");
  ir_.CreateBr(d.chance(75) ? head : inside);
  ir_.SetInsertPoint(head);
  ir_.CreateCondBr(ir_.CreateICmpSLT(load(counter), end), inside, after);

  ir_.SetInsertPoint(inside);
  inner.variables.insert(inner.variables.end(), 2, counter);
  inner.targets.insert(inner.targets.end(), {{next, inner.control}, {after, inner.control}});
  block(d.split(), inner);
  ir_.CreateBr(next);
  ir_.SetInsertPoint(next);
  store(ir_.CreateNSWAdd(load(counter), ConstantInt::get(type, step)), counter);
  ir_.CreateBr(head);

  ir_.SetInsertPoint(after);
  // Lanes that left at different times hold different counts, though they agreed while they were inside.
  if (d.chance(50)) assign(d, here, load(counter));
}

/// Blocks that jump among each other and can be entered at more than one, which is often irreducible.
void writer::tangle(dice d, const context& here) {
  context inner = here.within(any_spread(d, spread::by_item));
  const variable fuel{{allocate(ir_.getInt32Ty()), ir_.getInt32Ty()}, inner.control, true};
  store(ir_.getInt32(d.between(2, 6)), fuel);
  inner.variables.push_back(fuel);

  std::vector<BasicBlock*> labels(d.between(2, 4));
  for (BasicBlock*& label : labels) label = new_block("label");
  BasicBlock* after = new_block("untangled");
  ir_.CreateCondBr(condition(d.split(), here, inner.control, 0), labels[0], labels[1]);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    ir_.SetInsertPoint(labels[i]);
    statement(d.split(), inner);
    Value* left = ir_.CreateSub(load(fuel), ir_.getInt32(1));
    store(left, fuel);
    BasicBlock* onward = new_block("goto");
    ir_.CreateCondBr(ir_.CreateIsNull(left), after, onward);
    ir_.SetInsertPoint(onward);
    ir_.CreateCondBr(condition(d.split(), inner, inner.control, 0), labels[(i + 1) % labels.size()],
                     d.pick_from(labels));
  }
  ir_.SetInsertPoint(after);
}

/// A barrier, then code that uses one shared region in one way. The next use begins with a barrier of its
/// own.
void writer::phase(dice d, const context& here) {
  call("group_barrier", ir_.getVoidTy(), ir_.getInt32(static_cast<int>(scope::work_group)));
  const unsigned region = d.below(here.shared.size());
  if (here.shared[region] != sharing::nothing) return;
  context inner = here.within(here.control);
  inner.shared[region] = d.pick({sharing::own_element, sharing::own_element, sharing::add_to_any});
  if (inner.shared[region] == sharing::own_element) {
    const place own = shared_element(region, local_item_);
    store(expression(d.split(), inner, own.type, spread::by_item, 1), own);
  } else {
    update_atomically(d.split(), inner);
  }
  if (d.chance(50)) block(d.split(), inner);

  call("group_barrier", ir_.getVoidTy(), ir_.getInt32(static_cast<int>(scope::work_group)));
  inner.shared[region] = sharing::read_any;
  assign(d.split(), inner, read_memory(d.split(), inner, spread::by_item));
  if (d.chance(50)) block(d.split(), inner);
}

void writer::statement(dice d, const context& here) {
  if (left_out(d)) return;
  const bool nests = here.nesting_left > 0;
  for (;;) {
    const unsigned kind = d.below(27);
    if (kind < 3) return assign(d, here);
    if (kind < 6) {
      const place target = writable_place(d.split(), here);
      return store(without_nan(expression(d, here, target.type, spread::by_item, 2)), target);
    }
    if (kind < 8 && uses(feature::jumps)) return jump(d, here);
    if (kind == 8 && uses(feature::atomics)) return update_atomically(d, here);
    if (kind == 9 && has_sub_groups() && here.control != spread::by_item) {
      if (d.chance(20)) {
        const bool whole = plan_.segment_size == 0;
        call(whole ? "sub_group_barrier" : "segment_barrier", ir_.getVoidTy(),
             whole ? ir_.getInt32(static_cast<int>(scope::sub_group)) : segment_members());
      }
      return assign(d.split(), here, collective(d.split(), here, spread::by_item, 1));
    }
    if (kind < 10 || !nests) continue;
    if (kind < 13) return choice(d, here);
    if (kind < 17 && uses(feature::loops)) return loop(d, here);
    if (kind == 17 && uses(feature::switches)) return multiway(d, here);
    if (kind == 18 && uses(feature::gotos)) return tangle(d, here);
    if (kind == 19 && uses(feature::arrays)) return with_private_array(d, here);
    if (kind == 20 && uses(feature::records)) return copy_records(d, here);
    if (kind > 23 && uses(feature::calls)) return call_function(d, here);
    if (kind > 20 && kind <= 23 && uses(feature::barriers) && grouped() && here.control == spread::by_group)
      return phase(d, here);
  }
}

void writer::block(dice d, const context& here) {
  for (int count = d.between(1, longest_block_); count > 0; --count) statement(d.split(), here);
}

void writer::kernel(dice d) {
  for (int bit = 0; bit < static_cast<int>(feature::count); ++bit) {
    const auto which = static_cast<feature>(bit);
    const bool common = which == feature::loops || which == feature::jumps || which == feature::barriers;
    features_ |= std::uint64_t{d.chance(common ? 80 : 40)} << bit;
  }
  if (plan_.is_inexact) features_ |= 1U << static_cast<int>(feature::floats);
  longest_block_ = d.pick({2, 3, 3});
  // Only plain kernels keep their rows in step.
  const bool multiplies = plan_.dimensions > 1 && !has_sub_groups() && d.chance(30);
  if (multiplies) {
    features_ &= 1U << static_cast<int>(feature::floats) | 1U << static_cast<int>(feature::jumps);
    longest_block_ = 1;
  }
  for (unsigned& layout : layouts_) layout = d.below(6);

  function_ = llvm::Function::Create(llvm::FunctionType::get(ir_.getVoidTy(), ir_.getPtrTy(), false),
                                     llvm::GlobalValue::ExternalLinkage, plan_.kernel.symbol, module_);
  function_->setConvergent();
  ir_.SetInsertPoint(new_block("entry"));
  item_ = linear("global_id", "global_size");
  item_count_ = argument(ir_.getInt64Ty(), offsetof(closure, item_count));
  if (grouped()) {
    local_item_ = linear("local_id", "local_size");
    group_size_ = by_axis("local_size", 0);
    for (unsigned axis = 1; axis < plan_.dimensions; ++axis) {
      group_size_ = ir_.CreateMul(group_size_, by_axis("local_size", axis));
    }
  }
  if (grouped() && uses(feature::barriers)) {
    Type* tile_type = llvm::ArrayType::get(ir_.getInt32Ty(), plan_.group_size());
    auto* tile = new llvm::GlobalVariable(module_, tile_type, false, llvm::GlobalValue::InternalLinkage,
                                          llvm::UndefValue::get(tile_type), "tile");
    tile->setSection("spoke.local");
    shared_regions_ = {place{tile, ir_.getInt32Ty()},
                       place{call("dynamic_local", ir_.getPtrTy()), any_integer_type(d)},
                       element_of(exchange, ir_.CreateMul(linear("group_id", "group_count"), group_size_))};
    for (unsigned region = 0; region < 2; ++region) {
      const place own = shared_element(region, local_item_);
      store(ir_.CreateTrunc(item_, own.type), own);
    }
  }

  context here;
  here.nesting_left = d.pick({1, 2, 2, 3, 3, 4});
  for (int count = d.between(2, 6); count > 0; --count) {
    // The last one can be assigned anywhere.
    const spread limit = count == 1 ? spread::by_item : any_spread(d, spread::by_item);
    Type* type = any_type(d);
    const variable fresh{{allocate(type), type}, limit, false};
    store(expression(d.split(), here, type, limit, d.below(2)), fresh);
    here.variables.push_back(fresh);
  }

  if (multiplies) assign(d.split(), here, row_times_column(d.split()));

  // A work-item may return only when no barrier or collective that would miss it can follow.
  BasicBlock* finish = new_block("finish");
  BasicBlock* exit = new_block("exit");
  for (const spread part : {spread::by_group, spread::by_sub_group, spread::by_item}) {
    if (part == spread::by_sub_group && !has_sub_groups()) continue;
    here.control = part;
    here.targets = {{exit, part}, {finish, part}};
    block(d.split(), here);
  }
  ir_.CreateBr(finish);

  ir_.SetInsertPoint(finish);
  Value* hash = ir_.getInt64(0);
  for (const variable& each : here.variables) {
    if (left_out(d.split())) continue;
    const unsigned bits = each.type->getPrimitiveSizeInBits();
    Value* value =
        ir_.CreateBitCast(without_nan(load(each)), bits > 64 ? llvm::FixedVectorType::get(ir_.getInt64Ty(), 2)
                                                             : static_cast<Type*>(ir_.getIntNTy(bits)));
    if (bits > 64)
      value = ir_.CreateAdd(ir_.CreateExtractElement(value, 0UL), ir_.CreateExtractElement(value, 1));
    hash = ir_.CreateAdd(ir_.CreateMul(hash, ir_.getInt64(31)), ir_.CreateZExt(value, ir_.getInt64Ty()));
  }
  store(hash, element_of(results, item_));
  ir_.CreateBr(exit);
  ir_.SetInsertPoint(exit);
  ir_.CreateRetVoid();
}

generated_kernel generate(std::uint64_t seed, const plan& planned, const std::set<part_id>& left_out) {
  llvm::LLVMContext llvm_context;
  llvm::Module module("random", llvm_context);
  module.setTargetTriple(llvm::Triple("x86_64-pc-linux-gnu"));
  module.setDataLayout(module.getTargetTriple().computeDataLayout());

  generated_kernel result;
  writer(module, planned, left_out, result.parts).kernel(dice(~seed));
  if (llvm::verifyModule(module, &llvm::errs())) throw std::logic_error("the generator wrote invalid IR");
  llvm::raw_string_ostream bitcode(result.bitcode);
  llvm::WriteBitcodeToFile(module, bitcode);
  llvm::raw_string_ostream(result.listing) << describe(planned) << module;
  return result;
}

}  // namespace spoke::random
