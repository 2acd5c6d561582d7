#include "codegen/ptx/rectangles.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/passes/launch_geometry.hpp"
#include "codegen/ptx/candidate.hpp"
#include "codegen/ptx/machine.hpp"
#include "codegen/ptx/shared_tiles.hpp"
#include "codegen/ptx/thread_items.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace spoke::codegen::ptx {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

// Limits on a rectangle of work-groups. The registers are those of a thread's own sums, and the bytes leave
// room for a second block on any GPU.
constexpr unsigned longest_side = 4;
constexpr unsigned most_own_registers = 32;
constexpr unsigned most_own_registers_in_block = 16 << 10;
constexpr std::uint64_t most_tile_bytes = 32 << 10;

/// The largest that divides the launch, fits a block's resources, and leaves a block for each multiprocessor.
std::optional<in_plane<unsigned>> choose_rectangle(const format::job& job, const shared_tiles& tiles) {
  const auto size = known_local_size(job);
  const auto groups = [&](unsigned axis) { return job.variant.global_size[axis] / size[axis]; };
  const unsigned room =
      std::min(most_own_registers, most_own_registers_in_block / (size[0] * size[1] * size[2]));
  const unsigned registers = std::max(tiles.own_registers(), 1U);
  std::optional<in_plane<unsigned>> best;
  for (unsigned width = 2; width <= longest_side; ++width) {
    for (unsigned height = 2; height <= longest_side; ++height) {
      const unsigned area = width * height;
      if (groups(0) % width == 0 && groups(1) % height == 0 && area * registers <= room &&
          tiles.bytes({width, height}) <= most_tile_bytes &&
          groups(0) * groups(1) * groups(2) / area >= job.target.multiprocessors &&
          (!best || area >= (*best)[0] * (*best)[1]))
        best = {width, height};
    }
  }
  return best;
}

/// Makes a copy of the entry take for granted that its launch is whole rectangles, with one local memory for
/// each. Returns the start of that.
Instruction& assume_whole_rectangles(llvm::Function& function, std::array<std::uint32_t, 3> block) {
  BasicBlock& first = function.getEntryBlock();
  llvm::cast<llvm::BranchInst>(first.getTerminator())
      ->setCondition(llvm::ConstantInt::getTrue(function.getContext()));
  Instruction* local_memory = nullptr;
  for (Instruction& instruction : first) {
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      for (const auto [index, size] : llvm::zip(thread_index, block)) {
        if (call->getIntrinsicID() == index)
          call->addRangeRetAttr({llvm::APInt(32, 0), llvm::APInt(32, size)});
      }
    }
    if (const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(&instruction);
        cast && cast->getSrcAddressSpace() == shared_space)
      local_memory = &instruction;
  }
  local_memory->setOperand(0, llvm::getUnderlyingObject(local_memory->getOperand(0)));
  return *local_memory;
}

/// Returns its size. The function is spoilt if there is none.
std::optional<in_plane<unsigned>> run_rectangle_in_step(kernel_module& kernel, llvm::Function& coarse) {
  take_one_item(coarse, item_source::one_group);
  Instruction& local_memory = assume_whole_rectangles(coarse, known_local_size(kernel.job));
  constexpr in_plane<item_source> sources{item_source::row_of_groups, item_source::several_groups};
  const auto place = [&](unsigned axis) { return placeholders_in(coarse, sources[axis]).number; };
  if (candidate(*place(0)).obstacle() || candidate(*place(1)).obstacle()) return std::nullopt;
  const std::optional<shared_tiles> tiles = shared_tiles::find(local_memory, {place(0), place(1)});
  const auto sides = tiles ? choose_rectangle(kernel.job, *tiles) : std::nullopt;
  if (!sides) return std::nullopt;

  tiles->lay_out(*sides);
  for (const unsigned axis : {0, 1}) {
    candidate copy(*place(axis), /*may_restart=*/false);
    const auto runs_in_turn = [&](const Instruction* one) {
      return one->getFunction() != &coarse && shared_tiles::is_shared_store(*one, axis);
    };
    if (!copy.shares_a_tile() || !copy.set_divergence_aside() ||
        llvm::any_of(all_instructions(*kernel.module), runs_in_turn))
      return std::nullopt;
    run_in_lockstep(take_items(coarse, sources[axis], (*sides)[axis]), (*sides)[axis]);
    llvm::EliminateUnreachableBlocks(coarse);
    // The next axis must see what was set aside, since it may share that.
    kernel.run_llvm_passes("always-inline,function(sroa)");
  }
  kernel.facts.ptx.rectangle_local_bytes = tiles->bytes(*sides);
  return sides;
}

}  // namespace

bool add_entry_for_rectangles(kernel_module& kernel) {
  format::ptx_facts& layout = kernel.facts.ptx;
  const format::job& job = kernel.job;
  if (job.kernel.kind != kernel_kind::nd_range || layout.coarse_axis != 1 || !kernel.facts.has_loops ||
      known_local_size(job)[0] == 0 || llvm::is_contained(job.variant.global_size, 0))
    return false;
  llvm::ValueToValueMapTy copies;
  llvm::Function* coarse = llvm::CloneFunction(kernel.entry, copies);
  const auto sides = run_rectangle_in_step(kernel, *coarse);
  if (!sides) {
    coarse->eraseFromParent();
    return false;
  }
  coarse->setName(kernel.facts.entry + format::ptx_coarse_suffix);
  layout.rectangle_width = (*sides)[0];
  layout.coarsening = (*sides)[1];
  kernel.report(llvm::formatv("coarsened: a block can run {0} x {1} work-groups, which share their tiles",
                              (*sides)[0], (*sides)[1]));
  return true;
}

}  // namespace spoke::codegen::ptx
