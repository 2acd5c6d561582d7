#include "codegen/ptx/shared_tiles.hpp"

#include <spoke/kernel.hpp>

#include "codegen/passes/loop_analyses.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include <numeric>

namespace spoke::codegen::ptx {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

/// More than any GPU has.
constexpr std::uint64_t most_local_bytes = 1 << 20;
constexpr std::uint64_t widest_access = 16;
/// Each branch or tile that is found to differ may cost a pass over the function.
constexpr unsigned most_findings = 48;
constexpr in_plane<llvm::StringLiteral> shared_along{"spoke.shared_along_0", "spoke.shared_along_1"};

std::uint64_t bytes_of(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(&access));
}

/// Empty if the address is put to any other use.
std::vector<Instruction*> accesses_through(Instruction& start) {
  std::vector<Instruction*> accesses;
  llvm::SmallSetVector<Instruction*, 32> pointers;
  pointers.insert(&start);
  for (std::size_t next = 0; next < pointers.size(); ++next) {
    for (const llvm::Use& use : pointers[next]->uses()) {
      auto* user = llvm::cast<Instruction>(use.getUser());
      if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode>(user)) {
        pointers.insert(user);
      } else if (llvm::isa<llvm::LoadInst>(user) ||
                 (llvm::isa<llvm::StoreInst>(user) &&
                  use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex())) {
        accesses.push_back(user);
      } else if (!llvm::isa<llvm::AssumeInst>(user)) {
        return {};
      }
    }
  }
  return accesses;
}

/// Replaces each index that all sides of a branch work out alike.
void merge_equal_indices(llvm::Function& function, llvm::ScalarEvolution& evolution) {
  llvm::SCEVExpander expander(evolution, "same");
  std::vector<std::pair<Value*, Value*>> replacements;
  for (BasicBlock& block : function) {
    for (llvm::PHINode& merge : block.phis()) {
      if (!merge.getType()->isIntegerTy() || merge.getNumIncomingValues() == 1 ||
          !llvm::all_equal(
              llvm::map_range(merge.incoming_values(), [&](Value* one) { return evolution.getSCEV(one); })))
        continue;
      const llvm::SCEV* same = evolution.getSCEV(merge.getIncomingValue(0));
      if (expander.isSafeToExpandAt(same, &*block.getFirstInsertionPt()))
        replacements.emplace_back(&merge, expander.expandCodeFor(same, nullptr, block.getFirstInsertionPt()));
    }
  }
  for (const auto& [merge, same] : replacements) {
    if (merge != same) merge->replaceAllUsesWith(same);
  }
}

/// Makes a loop that takes a fixed number of trips count them from 0.
void count_from_zero(const llvm::Loop& loop, unsigned trips) {
  const BasicBlock* last = loop.getLoopLatch();
  if (trips == 0 || !last || loop.getExitingBlock() != last) return;
  auto* latch = llvm::dyn_cast<llvm::BranchInst>(loop.getLoopLatch()->getTerminator());
  if (!latch) return;
  llvm::IRBuilder<> builder(&loop.getHeader()->front());
  llvm::PHINode* trip = builder.CreatePHI(builder.getInt32Ty(), 2);
  builder.SetInsertPoint(latch);
  Value* next = builder.CreateNUWAdd(trip, builder.getInt32(1));
  for (BasicBlock* earlier : llvm::predecessors(loop.getHeader()))
    trip->addIncoming(earlier == last ? next : builder.getInt32(0), earlier);
  const bool repeats_if_true = loop.contains(latch->getSuccessor(0));
  latch->setCondition(builder.CreateICmp(repeats_if_true ? llvm::CmpInst::ICMP_NE : llvm::CmpInst::ICMP_EQ,
                                         next, builder.getInt32(trips)));
}

/// Removes what only seems to depend on the work-group, such as the end of a loop from the group's own start.
void drop_false_differences(llvm::Function& function) {
  loop_analyses found(function);
  // An address can be worked out afresh only in a loop that has a preheader.
  for (llvm::Loop* loop : llvm::to_vector(found.loops))
    llvm::simplifyLoop(loop, &found.dominators, &found.loops, &found.evolution, &found.assumptions, nullptr,
                       /*PreserveLCSSA=*/false);
  std::vector<std::pair<llvm::Loop*, unsigned>> counted;
  for (llvm::Loop* loop : found.loops.getLoopsInPreorder())
    counted.emplace_back(loop, found.evolution.getSmallConstantTripCount(loop));
  merge_equal_indices(function, found.evolution);
  for (const auto& [loop, trips] : counted) count_from_zero(*loop, trips);
}

/// How many copies of a tile have their elements side by side, so that one instruction reads them all.
unsigned copies_to_interleave(llvm::ArrayRef<Instruction*> accesses, unsigned copies) {
  const std::uint64_t bytes = bytes_of(*accesses.front());
  const auto is_element = [&](const Instruction* access) {
    return bytes_of(*access) == bytes && llvm::getLoadStoreAlignment(access) >= bytes;
  };
  return widest_access % bytes == 0 && llvm::all_of(accesses, is_element)
             ? std::gcd(copies, widest_access / bytes)
             : 1;
}

}  // namespace

unsigned shared_tiles::tile::copies(in_plane<unsigned> groups) const {
  return (differs[0] ? groups[0] : 1) * (differs[1] ? groups[1] : 1);
}

std::uint64_t shared_tiles::tile::padded_bytes() const {
  return llvm::alignTo(end, local_memory_alignment) - llvm::alignDown(start, local_memory_alignment);
}

std::optional<shared_tiles> shared_tiles::find(Instruction& local_memory, in_plane<Instruction*> places) {
  drop_false_differences(*local_memory.getFunction());
  shared_tiles found(local_memory, places);
  if (!found.find_tiles() || !found.find_differences(0) || !found.find_differences(1)) return std::nullopt;
  const auto has = [&](in_plane<bool> differs) {
    return std::ranges::count(found.tiles_, differs, &tile::differs) != 0;
  };
  return has({true, false}) && has({false, true}) ? std::optional(std::move(found)) : std::nullopt;
}

bool shared_tiles::find_tiles() {
  loop_analyses found(*local_memory_->getFunction());
  llvm::ScalarEvolution& evolution = found.evolution;
  const llvm::SCEVExpander expander(evolution, "tile");
  std::vector<tile> reaches;
  for (Instruction* access : accesses_through(*local_memory_)) {
    const llvm::SCEV* address = evolution.getSCEV(llvm::getLoadStorePointerOperand(access));
    if (evolution.getPointerBase(address) != evolution.getSCEV(local_memory_)) return false;
    const llvm::SCEV* offset = evolution.removePointerBase(address);
    if (!expander.isSafeToExpand(offset)) return false;
    const llvm::ConstantRange offsets = evolution.getUnsignedRange(offset);
    if (offsets.isEmptySet() || offsets.getUnsignedMax().uge(most_local_bytes)) return false;
    reaches.push_back({offsets.getUnsignedMin().getZExtValue(),
                       offsets.getUnsignedMax().getZExtValue() + bytes_of(*access),
                       {access}});
  }
  std::ranges::sort(reaches, {}, &tile::start);
  for (const tile& reach : reaches) {
    if (tiles_.empty() || reach.start >= tiles_.back().end) {
      tiles_.push_back(reach);
    } else {
      tiles_.back().end = std::max(tiles_.back().end, reach.end);
      tiles_.back().accesses.push_back(reach.accesses.front());
    }
  }
  return !tiles_.empty();
}

/// A tile differs if a store to it has an address or a value that does, or follows a branch that does.
bool shared_tiles::find_differences(unsigned axis) {
  llvm::Function& function = *local_memory_->getFunction();
  const llvm::PostDominatorTree post_dominators(function);
  llvm::SmallPtrSet<const Instruction*, 32> seeds{places_[axis]};
  llvm::SmallPtrSet<const BasicBlock*, 16> parted;
  instruction_set& varying = varying_[axis];
  const auto is_varying_store = [&](Instruction* one) {
    return llvm::isa<llvm::StoreInst>(one) && varying.contains(one);
  };

  for (unsigned findings = 0, before = 1; findings != before;) {
    before = findings;
    varying = spread(function, [&](const Instruction& one) {
      return seeds.contains(&one) || (has_effect(one) && !llvm::isa<llvm::StoreInst>(one));
    });
    for (tile& each : tiles_) {
      if (each.differs[axis] || llvm::none_of(each.accesses, is_varying_store)) continue;
      if (++findings > most_findings) return false;
      each.differs[axis] = true;
      seeds.insert_range(each.accesses);
    }
    for (BasicBlock& head : function) {
      if (!varying.contains(head.getTerminator()) || !parted.insert(&head).second) continue;
      const block_set part = part_from(&head, post_dominators);
      if (part.empty() || ++findings > most_findings) return false;
      for (const BasicBlock* block : llvm::drop_begin(part))
        seeds.insert_range(llvm::make_pointer_range(*block));
      seeds.insert_range(llvm::make_pointer_range(post_dominators[&head]->getIDom()->getBlock()->phis()));
    }
  }
  return true;
}

bool shared_tiles::is_shared_store(const Instruction& instruction, unsigned axis) {
  return llvm::isa<llvm::StoreInst>(instruction) && instruction.hasMetadata(shared_along[axis]);
}

unsigned shared_tiles::own_registers() const {
  const loop_analyses found(*local_memory_->getFunction());
  std::uint64_t most = 0;
  for (const llvm::Loop* loop : found.loops.getLoopsInPreorder()) {
    std::uint64_t registers = 0;
    for (const llvm::PHINode& carried : loop->getHeader()->phis()) {
      if (varying_[0].contains(&carried) && varying_[1].contains(&carried))
        registers +=
            llvm::divideCeil(carried.getDataLayout().getTypeStoreSize(carried.getType()).getFixedValue(), 4);
    }
    most = std::max(most, registers);
  }
  return most;
}

std::uint64_t shared_tiles::bytes(in_plane<unsigned> groups) const {
  std::uint64_t all = 0;
  for (const tile& each : tiles_) all += each.copies(groups) * each.padded_bytes();
  return all;
}

void shared_tiles::lay_out(in_plane<unsigned> groups) const {
  llvm::DenseMap<const Instruction*, Value*> offsets;
  {
    loop_analyses found(*local_memory_->getFunction());
    llvm::SCEVExpander expander(found.evolution, "tile");
    for (const tile& each : tiles_) {
      for (Instruction* access : each.accesses) {
        const llvm::SCEV* address = found.evolution.getSCEV(llvm::getLoadStorePointerOperand(access));
        offsets[access] = expander.expandCodeFor(found.evolution.removePointerBase(address), nullptr, access);
      }
    }
  }

  std::uint64_t start = 0;
  for (const tile& each : tiles_) {
    const unsigned lanes = copies_to_interleave(each.accesses, each.copies(groups));
    for (Instruction* access : each.accesses) {
      llvm::IRBuilder<> builder(access);
      const auto times = [&](Value* value, std::uint64_t factor) {
        return builder.CreateMul(builder.CreateZExt(value, builder.getInt64Ty()), builder.getInt64(factor));
      };
      Value* copy = builder.getInt64(0);
      for (const unsigned axis : {1, 0}) {
        if (each.differs[axis]) {
          copy = builder.CreateAdd(times(copy, groups[axis]), times(places_[axis], 1));
        } else {
          access->setMetadata(shared_along[axis], llvm::MDNode::get(access->getContext(), {}));
        }
      }
      // The parts that will be constants come last, where an instruction can hold them.
      Value* fixed = builder.CreateAdd(
          builder.CreateAdd(
              times(builder.CreateUDiv(copy, builder.getInt64(lanes)), lanes * each.padded_bytes()),
              times(builder.CreateURem(copy, builder.getInt64(lanes)), bytes_of(*access))),
          builder.getInt64(start - lanes * llvm::alignDown(each.start, local_memory_alignment)));
      Value* address =
          builder.CreatePtrAdd(builder.CreatePtrAdd(local_memory_, times(offsets[access], lanes)), fixed);
      const bool loads = llvm::isa<llvm::LoadInst>(access);
      access->setOperand(
          loads ? llvm::LoadInst::getPointerOperandIndex() : llvm::StoreInst::getPointerOperandIndex(),
          address);
      if (lanes > 1) llvm::setLoadStoreAlignment(access, llvm::Align(bytes_of(*access)));
    }
    start += each.copies(groups) * each.padded_bytes();
  }
}

}  // namespace spoke::codegen::ptx
