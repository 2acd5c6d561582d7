#include "codegen/cpu/barriers/barriers.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/cpu/barriers/breadth_first.hpp"
#include "codegen/cpu/lanes/patterns.hpp"
#include "codegen/cpu/scalar/prepare.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallBitVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

/// The most instructions that are repeated to avoid saving one value.
constexpr unsigned longest_recomputation = 48;

bool is_index_arithmetic(const Instruction& instruction) {
  return isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst, SelectInst, MinMaxIntrinsic, FreezeInst>(
             instruction) &&
         instruction.getType()->isIntOrPtrTy();
}

/// Where values wait for the next region. Those that share a place are never needed at the same barrier.
struct place {
  Type* type = nullptr;
  bool is_uniform = false;
  SmallBitVector barriers;
  /// Addresses, which differ only in the state.
  Value* read = nullptr;
  Value* write = nullptr;
};

class splitter {
public:
  splitter(Function& body, const item_space& space, processor& cpu) : body_(body), space_(space), cpu_(cpu) {}

  split_kernel split() {
    move_variables_to_context();
    make_structured(body_, cpu_);
    result_.breadth_first_loops = run_loops_breadth_first(body_, cpu_);
    if (result_.breadth_first_loops != 0) make_structured(body_, cpu_);
    isolate_barriers();
    find_uniform_values();
    separate_counters();
    recompute_indices();

    // Every region starts with a copy of this block.
    BasicBlock* start = &body_.getEntryBlock();
    prologue_.SetInsertPoint(
        BranchInst::Create(start, BasicBlock::Create(body_.getContext(), "", &body_, start)));
    result_.state_bytes = sizeof(std::uint64_t);
    save_live_values();
    cut(start);
    cpu_.forget(body_);
    body_.eraseFromParent();
    return std::move(result_);
  }

private:
  /// Returns the start of an array with `bytes` for each slot.
  Value* reserve_context(std::uint64_t bytes, Align alignment) {
    // The number of slots is a multiple of the padding, which aligns each array that far by itself.
    const std::uint64_t start =
        alignTo(result_.context_bytes_per_slot, divideCeil(alignment.value(), context_padding));
    result_.context_bytes_per_slot = start + bytes;
    return prologue_.CreateInBoundsPtrAdd(argument(body_, parameter::context),
                                          prologue_.CreateMul(slot_count(), prologue_.getInt64(start)));
  }

  Value* slot_count() { return space_.context_capacity(prologue_, argument(body_, parameter::launch)); }

  Value* reserve_own(Type* type) {
    const DataLayout& layout = body_.getDataLayout();
    const std::uint64_t bytes = layout.getTypeAllocSize(type);
    const Align vector_alignment(std::min<std::uint64_t>(64, PowerOf2Ceil(bytes) * context_padding));
    return prologue_.CreateInBoundsGEP(type, reserve_context(bytes, vector_alignment),
                                       argument(body_, parameter::slot));
  }

  void move_variables_to_context() {
    const std::vector<AllocaInst*> variables = variables_of(body_);
    for (AllocaInst* variable : variables) {
      prologue_.SetInsertPoint(variable);
      Value* base = reserve_context(spread_size(*variable), std::max(variable->getAlign(), Align(64)));
      spread_variable(prologue_, *variable, base, argument(body_, parameter::slot), slot_count());
      variable->eraseFromParent();
    }
    if (!variables.empty()) cpu_.run(body_, "instcombine<no-verify-fixpoint>");
  }

  /// Each barrier becomes the only edge into a block.
  void isolate_barriers() {
    std::vector<Instruction*> barriers;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&body_)) {
      for (Instruction& instruction : *block) {
        if (builtin_of(instruction) == builtin::group_barrier) barriers.push_back(&instruction);
      }
    }
    for (Instruction* barrier : barriers) {
      resumptions_.push_back(barrier->getParent()->splitBasicBlock(barrier));
      barrier->eraseFromParent();
    }
    cpu_.forget(body_);
  }

  void find_uniform_values() {
    const pattern_analysis patterns(body_, cpu_, {});
    for (const Instruction& instruction : instructions(body_)) {
      if (patterns[&instruction].is_uniform()) uniform_.insert(&instruction);
    }
    may_leave_early_ =
        !all_of(resumptions_, [&](auto* block) { return patterns.control().runs_unmasked(block); });
  }

  bool is_uniform(const Value* value) const { return isa<Constant>(value) || uniform_.contains(value); }

  /// A counter that starts differently in each work-item but takes the same steps in all becomes the sum of
  /// its start and a uniform counter.
  void separate_counters() {
    for (const Loop* loop : cpu_.loops(body_).getLoopsInPreorder()) {
      if (none_of(resumptions_, [&](const BasicBlock* block) { return loop->contains(block); })) continue;
      for (PHINode* counter : to_vector(make_pointer_range(loop->getHeader()->phis()))) {
        if (!is_uniform(counter)) separate_counter(*counter, *loop);
      }
    }
  }

  void separate_counter(PHINode& counter, const Loop& loop) {
    auto* next = dyn_cast<Instruction>(counter.getIncomingValueForBlock(loop.getLoopLatch()));
    if (!next || next->getNumOperands() != 2 || !is_contained(next->operand_values(), &counter)) return;
    auto* address = dyn_cast<GetElementPtrInst>(next);
    Value* step = next->getOperand(next->getOperand(0) == &counter ? 1 : 0);
    if (!is_uniform(step) || (!address && next->getOpcode() != Instruction::Add)) return;
    if (address && !step->getType()->isIntegerTy(64)) return;

    IRBuilder<> builder(&counter);
    PHINode* distance = builder.CreatePHI(step->getType(), 2);
    builder.SetInsertPoint(next);
    Value* further = builder.CreateAdd(distance, step);
    distance->addIncoming(Constant::getNullValue(step->getType()), loop.getLoopPreheader());
    distance->addIncoming(further, loop.getLoopLatch());
    uniform_.insert_range(std::array<Value*, 2>{distance, further});

    builder.SetInsertPoint(loop.getHeader()->getFirstInsertionPt());
    Value* start = counter.getIncomingValueForBlock(loop.getLoopPreheader());
    counter.replaceAllUsesWith(address ? builder.CreateGEP(address->getSourceElementType(), start, distance)
                                       : builder.CreateAdd(start, distance));
    counter.eraseFromParent();
  }

  /// The barriers that lie between a value's definition and a use of it.
  SmallBitVector barriers_crossed(const Instruction& value) const {
    SmallVector<const BasicBlock*> pending;
    for (const Use& use : value.uses()) pending.push_back(block_of(use));
    SmallPtrSet<const BasicBlock*, 32> live_at_start;
    while (!pending.empty()) {
      const BasicBlock* block = pending.pop_back_val();
      if (block != value.getParent() && live_at_start.insert(block).second)
        append_range(pending, predecessors(block));
    }
    SmallBitVector crossed(resumptions_.size());
    for (const auto& [index, block] : enumerate(resumptions_)) crossed[index] = live_at_start.contains(block);
    return crossed;
  }

  /// How many instructions it takes to compute a value from the parameters and the state.
  unsigned recomputation(const Value* value) {
    const auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction) return 0;
    if (const auto known = recomputations_.find(value); known != recomputations_.end()) return known->second;
    unsigned size = longest_recomputation + 1;
    if (is_index_arithmetic(*instruction) || loads_launch_constant(*instruction)) {
      size = 1;
      for (const Value* operand : instruction->operand_values()) {
        if (can_recompute(operand) || !is_uniform(operand)) size += recomputation(operand);
      }
    }
    return recomputations_[value] = std::min(size, longest_recomputation + 1);
  }

  bool can_recompute(const Value* value) { return recomputation(value) <= longest_recomputation; }

  Value* recompute(Value* value, Instruction* before) {
    auto* original = dyn_cast<Instruction>(value);
    if (!original || !can_recompute(original)) return value;
    Instruction* copy = original->clone();
    for (Use& operand : copy->operands()) operand.set(recompute(operand.get(), before));
    copy->insertBefore(before->getIterator());
    recomputations_[copy] = recomputation(original);
    return copy;
  }

  void recompute_indices() {
    // Users come before what they use, so that a chain is repeated once and then dies.
    std::vector<Instruction*> candidates;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&body_)) {
      for (Instruction& instruction : *block) {
        if (can_recompute(&instruction)) candidates.push_back(&instruction);
      }
    }
    for (Instruction* value : reverse(candidates)) {
      if (barriers_crossed(*value).any()) {
        DenseMap<BasicBlock*, Value*> copies;
        for (Use& use : make_early_inc_range(value->uses())) {
          BasicBlock* block = block_of(use);
          if (block == value->getParent()) continue;
          Value*& copy = copies[block];
          if (!copy) copy = recompute(value, &*block->getFirstInsertionPt());
          use.set(copy);
        }
      }
      // Dead values stay allocated, so that no new one takes over their entries in the tables.
      if (value->use_empty()) {
        for (Use& operand : value->operands()) operand.set(PoisonValue::get(operand->getType()));
        dead_.push_back(value);
      }
    }
    for (Instruction* value : dead_) {
      uniform_.erase(value);
      value->eraseFromParent();
    }
  }

  /// The values that flow into or out of this one through phis, nearest first.
  static SmallSetVector<const Value*, 8> relatives_of(const Instruction& value) {
    SmallSetVector<const Value*, 8> relatives;
    relatives.insert(&value);
    for (std::size_t next = 0; next < relatives.size(); ++next) {
      const Value* relative = relatives[next];
      if (!isa<Instruction>(relative)) continue;
      if (const auto* phi = dyn_cast<PHINode>(relative)) relatives.insert_range(phi->operand_values());
      for (const User* user : relative->users()) {
        if (isa<PHINode>(user)) relatives.insert(user);
      }
    }
    return relatives;
  }

  /// Sharing a place with a relative saves a copy in each region that only passes the value on.
  unsigned find_place(const Instruction& value, const SmallBitVector& barriers) {
    for (const Value* relative : relatives_of(value)) {
      const auto known = place_of_.find(relative);
      if (known == place_of_.end()) continue;
      place& shared = places_[known->second];
      if (shared.is_uniform != is_uniform(&value) || shared.barriers.anyCommon(barriers)) continue;
      shared.barriers |= barriers;
      return known->second;
    }
    place& added = places_.emplace_back(value.getType(), is_uniform(&value), barriers);
    if (added.is_uniform) {
      Value* offset = prologue_.getInt64(result_.state_bytes);
      result_.state_bytes +=
          alignTo(body_.getDataLayout().getTypeAllocSize(added.type), sizeof(std::uint64_t));
      added.read = prologue_.CreateInBoundsPtrAdd(argument(body_, parameter::state_in), offset);
      added.write = prologue_.CreateInBoundsPtrAdd(argument(body_, parameter::state_out), offset);
    } else {
      added.read = added.write = reserve_own(stored_type(added.type));
    }
    return places_.size() - 1;
  }

  static Type* stored_type(Type* type) {
    return type->isIntegerTy(1) ? Type::getInt8Ty(type->getContext()) : type;
  }

  /// Each value goes through a variable, which `extract` turns back into registers once the edges are cut.
  void save_live_values() {
    MapVector<Instruction*, SmallBitVector> live;
    for (Instruction& value : instructions(body_)) {
      if (SmallBitVector barriers = barriers_crossed(value); barriers.any())
        live[&value] = std::move(barriers);
    }
    for (const auto& [value, barriers] : live) place_of_[value] = find_place(*value, barriers);

    for (const auto& [value, barriers] : live) {
      const place& kept = places_[place_of_[value]];
      Type* stored = stored_type(kept.type);
      AllocaInst* variable = DemoteRegToStack(*value);
      for (const unsigned barrier : barriers.set_bits()) {
        BasicBlock* resumption = resumptions_[barrier];
        IRBuilder<> before(resumption->getSinglePredecessor()->getTerminator());
        before.CreateAlignedStore(before.CreateZExt(before.CreateLoad(kept.type, variable), stored),
                                  kept.write, Align(1));
        IRBuilder<> after(resumption, resumption->begin());
        after.CreateStore(after.CreateTrunc(after.CreateAlignedLoad(stored, kept.read, Align(1)), kept.type),
                          variable);
      }
    }
  }

  void cut(BasicBlock* start) {
    // A work-item that returns while others go on to a barrier breaks SYCL's rules, but GPUs let it pass.
    Value* running = may_leave_early_ ? reserve_own(prologue_.getInt32Ty()) : nullptr;
    for (BasicBlock& block : body_) {
      if (running && isa<ReturnInst>(block.getTerminator())) {
        IRBuilder<>(block.getTerminator()).CreateStore(prologue_.getInt32(0), running);
      }
    }
    std::vector<BasicBlock*> starts = {start};
    for (BasicBlock* resumption : resumptions_) {
      BasicBlock* before = resumption->getSinglePredecessor();
      before->getTerminator()->eraseFromParent();
      IRBuilder<> builder(before);
      builder.CreateStore(builder.getInt32(starts.size()), argument(body_, parameter::state_out));
      if (running) builder.CreateStore(builder.getInt32(1), running);
      builder.CreateRetVoid();
      starts.push_back(running ? unless_finished(resumption, running) : resumption);
    }
    for (BasicBlock* first : starts) {
      body_.getEntryBlock().getTerminator()->setSuccessor(0, first);
      result_.regions.push_back(extract());
    }
  }

  BasicBlock* unless_finished(BasicBlock* resumption, Value* running) {
    IRBuilder<> builder(BasicBlock::Create(body_.getContext(), "", &body_));
    BasicBlock* finished = BasicBlock::Create(body_.getContext(), "", &body_);
    ReturnInst::Create(body_.getContext(), finished);
    builder.CreateCondBr(builder.CreateIsNull(builder.CreateLoad(builder.getInt32Ty(), running)), finished,
                         resumption);
    return builder.GetInsertBlock();
  }

  /// Copies what the entry block now leads to.
  region extract() {
    ValueToValueMapTy copies;
    region found{
        Function::Create(body_.getFunctionType(), GlobalValue::InternalLinkage, "region", body_.getParent()),
        {}};
    for (Argument& given : body_.args()) copies[&given] = found.body->getArg(given.getArgNo());
    SmallVector<ReturnInst*> returns;
    CloneAndPruneFunctionInto(found.body, &body_, copies, /*ModuleLevelChanges=*/false, returns);
    found.body->setAttributes(body_.getAttributes());
    DominatorTree dominators(*found.body);
    PromoteMemToReg(variables_of(*found.body), dominators);

    for (Instruction& instruction : make_early_inc_range(instructions(*found.body))) {
      auto* store = dyn_cast<StoreInst>(&instruction);
      if (!store) continue;
      if (store->getPointerOperand() == argument(*found.body, parameter::state_out)) {
        found.successors.push_back(cast<ConstantInt>(store->getValueOperand())->getZExtValue());
      }
      const Value* source = getLoadStorePointerOperand(store->getValueOperand());
      const auto is_unchanged = [&](const place& kept) {
        return copies.lookup(kept.write) == store->getPointerOperand() && copies.lookup(kept.read) == source;
      };
      if (isa<LoadInst>(store->getValueOperand()) && any_of(places_, is_unchanged)) store->eraseFromParent();
    }
    cpu_.run(*found.body, "early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),adce");
    return found;
  }

  Function& body_;
  const item_space& space_;
  processor& cpu_;
  IRBuilder<> prologue_{body_.getContext()};
  split_kernel result_;

  /// The block that follows each barrier.
  std::vector<BasicBlock*> resumptions_;
  DenseSet<const Value*> uniform_;
  bool may_leave_early_ = false;
  DenseMap<const Value*, unsigned> recomputations_;
  std::vector<Instruction*> dead_;
  std::vector<place> places_;
  DenseMap<const Value*, unsigned> place_of_;
};

}  // namespace

split_kernel split_at_barriers(Function& body, const item_space& space, processor& cpu) {
  if (calls_to(*body.getParent(), builtin::group_barrier).empty()) return {{{&body, {}}}};
  return splitter(body, space, cpu).split();
}

}  // namespace spoke::codegen::cpu
