#include "codegen/ptx/coarsen.hpp"

#include "codegen/core/targets.hpp"
#include "codegen/passes/launch_geometry.hpp"
#include "codegen/ptx/candidate.hpp"
#include "codegen/ptx/lockstep.hpp"
#include "codegen/ptx/machine.hpp"
#include "codegen/ptx/rectangles.hpp"
#include "codegen/ptx/thread_items.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <numeric>

namespace spoke::codegen::ptx {
namespace {

using enum item_source;

/// How many work-items of a work-group a thread can take, up to `most`. Each keeps its lane.
unsigned items_within_group(const format::job& job, unsigned most) {
  const auto size = known_local_size(job);
  const unsigned warps = size[0] * size[1] * size[2] / warp_size;
  if (job.kernel.kind != kernel_kind::nd_range || warps == 0 || size[0] * size[1] * size[2] % warp_size != 0)
    return 1;
  return std::gcd(most, std::gcd(warps, size[axis_within_group(job)]));
}

/// Returns why not, or null.
const char* add_coarse_entry(kernel_module& kernel, bool within_group) {
  llvm::ValueToValueMapTy copies;
  llvm::Function* coarse = llvm::CloneFunction(kernel.entry, copies);
  const item_source from = within_group ? one_group : several_groups;
  take_one_item(*coarse, within_group ? several_groups : one_group);
  take_one_item(*coarse, row_of_groups);

  candidate copy(*placeholders_in(*coarse, from).number);
  const std::size_t size = copy.size_per_item();
  unsigned items = size > most_instructions_for_four ? 2 : 4;
  if (within_group) items = items_within_group(kernel.job, size > most_instructions_for_eight ? items : 8);
  const char* reason =
      within_group && (items == 1 || !copy.shares_a_tile()) ? "it has no tile" : copy.obstacle();
  if (!reason && !copy.set_divergence_aside())
    reason = "neighbouring work-items may loop or wait in different ways";
  if (reason) {
    coarse->eraseFromParent();
    return reason;
  }

  run_in_lockstep(take_items(*coarse, from, items), items);
  coarse->setName(kernel.facts.entry + format::ptx_coarse_suffix);
  format::ptx_facts& layout = kernel.facts.ptx;
  layout.coarsening = items;
  layout.coarsens_within_group = within_group;
  if (within_group) {
    layout.coarse_axis = axis_within_group(kernel.job);
    auto block = known_local_size(kernel.job);
    block[layout.coarse_axis] /= items;
    require_block(*coarse, block);
  }
  kernel.report(
      llvm::formatv("coarsened: in a large launch, a thread can run {0} work-items{1} along axis {2}", items,
                    within_group ? " of one work-group" : "", layout.coarse_axis));
  return nullptr;
}

/// Returns why not, or null.
const char* add_best_entry(kernel_module& kernel) {
  if (kernel.job.kernel.kind == kernel_kind::single_task) return "it has one work-item";
  if (kernel.facts.ptx.group_parts > 1) return "it has few work-items";
  if (llvm::any_of(llvm::instructions(*kernel.entry), is_convergent) &&
      (add_entry_for_rectangles(kernel) || !add_coarse_entry(kernel, /*within_group=*/true)))
    return nullptr;
  return add_coarse_entry(kernel, /*within_group=*/false);
}

}  // namespace

unsigned axis_within_group(const format::job& job) {
  const auto size = known_local_size(job);
  return size[2] > 1 ? 2 : size[1] > 1 ? 1 : 0;
}

void coarsen(kernel_module& kernel) {
  // Every path then ends in one place, where those that part can be said to meet.
  kernel.run_llvm_passes("function(mergereturn)");
  if (const char* reason = add_best_entry(kernel)) kernel.report(llvm::Twine("not coarsened: ") + reason);
  for (const item_source source : {several_groups, row_of_groups, one_group})
    take_one_item(*kernel.entry, source);
}

}  // namespace spoke::codegen::ptx
