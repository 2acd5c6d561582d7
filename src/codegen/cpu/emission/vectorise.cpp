#include "codegen/cpu/emission/vectorise.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/cpu/emission/memory_access.hpp"
#include "codegen/cpu/emission/operations.hpp"
#include "codegen/cpu/lanes/strides.hpp"
#include "codegen/cpu/planning/operation_kind.hpp"
#include "codegen/cpu/scalar/prepare.hpp"
#include "codegen/cpu/scalar/region.hpp"

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

class vectoriser {
public:
  vectoriser(lane_builder& lanes, vector_functions& callees, const vector_call& call, bool has_all_lanes)
      : lanes_(lanes),
        callees_(callees),
        patterns_(lanes.patterns),
        control_(patterns_.control()),
        call_(call),
        accesses_(patterns_, lanes.cpu, has_all_lanes) {
    for (const auto& [given, value] : zip_equal(patterns_.region.args(), call.arguments))
      lanes.define(&given, patterns_[&given].stride ? lane_value{value} : lane_value{.wide = value});
  }

  Value* emit_function(Value* mask) {
    if (Type* type = patterns_.region.getReturnType(); !type->isVoidTy())
      results_ = lanes_.new_variable(lanes_.wide_type(type));
    emit_level(nullptr, mask);
    return read(results_);
  }

  Value* emit_region() {
    if (!call_.count) {
      emit_level(nullptr, lanes_.all_lanes());
      return lanes_.getInt64(lanes_.width);
    }
    Value* count = lanes_.CreateBinaryIntrinsic(Intrinsic::umin, call_.count, lanes_.getInt64(lanes_.width));
    BasicBlock* before = lanes_.GetInsertBlock();
    lanes_.SetInsertPoint(lanes_.CreateBr(lanes_.new_block())->getSuccessor(0));
    count_ = lanes_.CreatePHI(lanes_.getInt64Ty(), 2);
    count_->addIncoming(count, before);
    Value* counts = lanes_.CreateVectorSplat(lanes_.width, lanes_.CreateTrunc(count_, lanes_.getInt32Ty()));
    emit_level(nullptr, lanes_.CreateICmpSLT(lanes_.lane_numbers(lanes_.getInt32Ty()), counts));
    return count_;
  }

private:
  /// Builds the body of a loop, or of the region, for the lanes in `mask`.
  void emit_level(const Loop* loop, Value* mask) {
    const schedule::level& body = control_.level_of(loop);
    frame level{body, {}, {}, {}};
    for (unsigned position = 0; position <= body.leave(); ++position) {
      level.starts.push_back(lanes_.new_block());
      const bool collects = position < body.repeat() ? !inherits_mask(body.steps[position])
                                                     : position == body.repeat() && body.diverges;
      level.arrivals.push_back(collects ? lanes_.new_variable(mask->getType()) : nullptr);
    }
    AllocaInst* repeating = level.arrivals[body.repeat()];
    if (repeating) lanes_.CreateStore(mask, repeating);
    lanes_.CreateBr(level.starts.front());

    for (const auto& [position, current] : enumerate(body.steps)) {
      lanes_.SetInsertPoint(level.starts[position]);
      if (position == 0 && repeating) {
        mask = read(repeating);
        clear(repeating);
      }
      lanes_.mask = current.alone               ? mask
                    : current.follows_dominator ? level.masks[current.dominator]
                                                : read(level.arrivals[position]);
      level.masks.push_back(lanes_.mask);
      emit_step(level, current);
    }

    lanes_.SetInsertPoint(level.starts[body.repeat()]);
    if (repeating) {
      lanes_.CreateCondBr(lanes_.any(read(repeating)), level.starts.front(), level.starts.back());
    } else if (loop) {
      lanes_.CreateBr(level.starts.front());
    } else {
      lanes_.CreateUnreachable();
    }
    lanes_.SetInsertPoint(level.starts.back());
  }

  /// What is built for a level, by position.
  struct frame {
    const schedule::level& body;
    std::vector<BasicBlock*> starts;
    /// The lanes that have taken an edge to the position, where that is not known otherwise.
    std::vector<AllocaInst*> arrivals;
    std::vector<Value*> masks;
  };

  struct phi_variables {
    AllocaInst* first = nullptr;
    AllocaInst* guard = nullptr;
    AllocaInst* wide = nullptr;
  };

  static bool inherits_mask(const schedule::step& step) { return step.alone || step.follows_dominator; }

  Value* read(AllocaInst* variable) {
    return variable ? lanes_.CreateLoad(variable->getAllocatedType(), variable) : nullptr;
  }
  void clear(AllocaInst* variable) {
    lanes_.CreateStore(Constant::getNullValue(variable->getAllocatedType()), variable);
  }

  const phi_variables& variables_for(const PHINode& phi) {
    const auto [found, is_new] = phis_.try_emplace(&phi);
    if (!is_new) return found->second;
    const lane_pattern pattern = patterns_[&phi];
    if (pattern.stride) found->second.first = lanes_.new_variable(phi.getType());
    if (pattern.guarded) found->second.guard = lanes_.new_variable(lanes_.getInt1Ty());
    if (!pattern.is_certain()) found->second.wide = lanes_.new_variable(lanes_.wide_type(phi.getType()));
    return found->second;
  }

  void emit_step(const frame& level, const schedule::step& current) {
    if (current.skip) {
      BasicBlock* occupied = lanes_.new_block();
      lanes_.CreateCondBr(lanes_.any(lanes_.mask), occupied, level.starts[*current.skip]);
      lanes_.SetInsertPoint(occupied);
    }
    for (const unsigned position : current.dominated) {
      if (level.arrivals[position]) clear(level.arrivals[position]);
      // Otherwise what an earlier iteration left would seem to be needed.
      const BasicBlock* block = level.body.steps[position].block;
      if (!control_.merges(block)) continue;
      for (const PHINode& phi : block->phis()) {
        AllocaInst* variable = variables_for(phi).wide;
        lanes_.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
      }
    }

    if (current.inner) {
      emit_level(current.inner, lanes_.mask);
      lanes_.CreateBr(level.starts[current.next.front()]);
      return;
    }

    for (Instruction& source : drop_end(*current.block)) emit_instruction(source);
    emit_branch(level, current);
  }

  void emit_branch(const frame& level, const schedule::step& current) {
    if (const auto* exit = dyn_cast<ReturnInst>(current.block->getTerminator()); exit && results_)
      lanes_.CreateStore(lanes_.where_active(lanes_.wide(exit->getReturnValue()), read(results_)), results_);
    Value* condition = branch_condition(*current.block);
    if (current.diverges) {
      Value* flags = lanes_.wide(condition);
      const std::array masks = {lanes_.active_and(flags), lanes_.active_and(lanes_.CreateNot(flags))};
      for (const auto& [side, mask] : enumerate(masks)) {
        lanes_.mask = mask;
        take_edge(level, current, side);
      }
      lanes_.CreateBr(level.starts[current.next.front()]);
      return;
    }
    SmallVector<BasicBlock*, 2> edges = {lanes_.GetInsertBlock()};
    if (condition) {
      edges = {lanes_.new_block(), lanes_.new_block()};
      lanes_.CreateCondBr(lanes_.first(condition), edges[0], edges[1])
          ->copyMetadata(*current.block->getTerminator(), {LLVMContext::MD_prof});
    }
    for (const auto& [side, edge] : enumerate(edges)) {
      lanes_.SetInsertPoint(edge);
      if (!succ_empty(current.block)) take_edge(level, current, side);
      lanes_.CreateBr(level.starts[current.next[side]]);
    }
  }

  /// Notes that the active lanes go to a successor, and gives its phis their values in those lanes.
  void take_edge(const frame& level, const schedule::step& from, unsigned side) {
    if (AllocaInst* arrivals = level.arrivals[from.successors[side]]) {
      lanes_.CreateStore(lanes_.CreateOr(read(arrivals), lanes_.mask), arrivals);
    }
    const BasicBlock* target = from.block->getTerminator()->getSuccessor(side);
    for (const PHINode& phi : target->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(from.block);
      const phi_variables variables = variables_for(phi);
      if (variables.first) lanes_.CreateStore(lanes_.first(incoming), variables.first);
      if (variables.guard) lanes_.CreateStore(lanes_.guard(incoming), variables.guard);
      if (!variables.wide || isa<PoisonValue>(incoming)) continue;
      Value* value = lanes_.wide(incoming);
      lanes_.CreateStore(control_.merges(target) ? lanes_.where_active(value, read(variables.wide)) : value,
                         variables.wide);
    }
  }

  void emit_instruction(Instruction& source) {
    lanes_.SetCurrentDebugLocation(source.getDebugLoc());
    const lane_pattern pattern = patterns_[&source];
    const auto is_uniform = [&](const Value* operand) { return patterns_[operand].is_uniform(); };
    const bool is_same_everywhere =
        all_of(source.operand_values(), is_uniform) && !joins_lanes(source) &&
        (source.getType()->isVoidTy() ? isa<StoreInst, FenceInst>(source) : pattern.is_uniform());
    if (const auto* phi = dyn_cast<PHINode>(&source)) {
      const phi_variables variables = variables_for(*phi);
      lanes_.define(phi, {read(variables.first), read(variables.guard), read(variables.wide)});
    } else if (const auto* variable = dyn_cast<AllocaInst>(&source)) {
      AllocaInst* shared =
          lanes_.new_variable(ArrayType::get(lanes_.getInt8Ty(), spread_size(*variable) * lanes_.width));
      shared->setAlignment(std::max(variable->getAlign(), Align(64)));
      lanes_.define(variable, {shared});
    } else if (tests_rows_part(source)) {
      Value* part = source.getOperand(0);
      restart_unless(lanes_.CreateNot(lanes_.CreateFreeze(
          is_uniform(part) ? lanes_.first(part) : lanes_.any(lanes_.active_and(lanes_.wide(part))))));
    } else if (is_same_everywhere) {
      lanes_.define(&source, {lanes_.copy(source, [&](Value* operand) { return lanes_.first(operand); })});
    } else if (joins_lanes(source) && pattern.is_uniform()) {
      lanes_.define(&source, {emit_operation(lanes_, source)});
    } else if (kept_callee(source) && classify_operation(source, patterns_) == operation_kind::call) {
      lanes_.define(&source, {.wide = callees_.emit_call(lanes_, cast<CallInst>(source))});
    } else if (const access_group* group = accesses_.group_of(source)) {
      if (group->leader.access == &source) emit_accesses(lanes_, *group, call_.streaming);
    } else if (source.getType()->isVoidTy() || !pattern.stride) {
      lanes_.define(&source, {.wide = emit_operation(lanes_, source)});
    } else {
      emit_patterned(source);
    }
  }

  void restart_unless(Value* guard) {
    BasicBlock* holds = lanes_.new_block();
    lanes_.branch_expecting(guard, holds, call_.restart);
    lanes_.SetInsertPoint(holds);
  }

  void emit_shortening(Instruction& division) {
    Value* agreeing = lanes_before_step(lanes_, division);
    BasicBlock* holds = lanes_.new_block();
    BasicBlock* shorten = lanes_.new_block();
    lanes_.CreateCondBr(lanes_.CreateICmpUGE(agreeing, count_), holds, shorten);
    BranchInst::Create(count_->getParent(), shorten);
    count_->addIncoming(agreeing, shorten);
    lanes_.SetInsertPoint(holds);
    lanes_.define(&division, {lanes_.copy_without_promises(
                                 division, [&](Value* operand) { return lanes_.first(operand); })});
  }

  void emit_patterned(Instruction& source) {
    if (patterns_.shortens() && patterns_.restarts_at(&source)) return emit_shortening(source);
    const auto [first, own_guard] = emit_first_lane(lanes_, source);
    if (patterns_[&source].is_certain()) {
      if (patterns_.restarts_at(&source)) restart_unless(own_guard);
      lanes_.define(&source, {first});
      return;
    }
    Value* guard = own_guard ? own_guard : lanes_.getTrue();
    for (Value* operand : source.operand_values()) {
      if (patterns_[operand].guarded) guard = lanes_.CreateLogicalAnd(lanes_.guard(operand), guard);
    }
    lanes_.define(&source, {first, guard, emit_operation(lanes_, source)});
  }

  lane_builder& lanes_;
  vector_functions& callees_;
  const pattern_analysis& patterns_;
  const schedule& control_;
  const vector_call& call_;
  const access_plan accesses_;
  /// How many lanes have a work-item, if not all do.
  PHINode* count_ = nullptr;
  AllocaInst* results_ = nullptr;
  DenseMap<const PHINode*, phi_variables> phis_;
};

}  // namespace

Value* emit_vectorised(IRBuilderBase& builder, const pattern_analysis& patterns, processor& cpu,
                       vector_functions& callees, const vector_call& call) {
  lane_builder lanes(patterns, cpu);
  lanes.SetInsertPoint(builder.GetInsertBlock());
  Value* count = vectoriser(lanes, callees, call, !call.count).emit_region();
  builder.SetInsertPoint(lanes.GetInsertBlock());
  return count;
}

Value* emit_vectorised(IRBuilderBase& builder, const pattern_analysis& patterns, processor& cpu,
                       vector_functions& callees, ArrayRef<Value*> arguments, Value* mask) {
  lane_builder lanes(patterns, cpu);
  lanes.SetInsertPoint(builder.GetInsertBlock());
  const vector_call call{arguments};
  Value* results = vectoriser(lanes, callees, call, false).emit_function(mask);
  builder.SetInsertPoint(lanes.GetInsertBlock());
  return results;
}

}  // namespace spoke::codegen::cpu
