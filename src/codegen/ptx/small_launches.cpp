#include "codegen/ptx/small_launches.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"
#include "codegen/core/targets.hpp"
#include "codegen/passes/launch_geometry.hpp"
#include "ir/inline_ptx.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/FormatVariadic.h>

namespace spoke::codegen::ptx {
namespace {

// In warps for each multiprocessor, which holds up to 64 and has 4 schedulers.
constexpr std::uint64_t half_full = 32;
constexpr std::uint64_t few_warps = 16;

constexpr std::uint64_t scheduler_registers = 16384;
constexpr std::uint64_t most_thread_registers = 256;

/// A launch as blocks of whole warps.
struct blocks {
  std::uint64_t count;
  std::uint64_t warps_in_each;
  std::uint64_t multiprocessors;

  blocks split(std::uint64_t parts) const { return {count * parts, warps_in_each / parts, multiprocessors}; }
  std::uint64_t on_busiest() const { return llvm::divideCeil(count, multiprocessors); }
  std::uint64_t warps_on_busiest() const { return on_busiest() * warps_in_each; }
};

std::uint64_t group_items(const kernel_module& kernel) {
  const auto local = known_local_size(kernel.job);
  return kernel.job.kernel.kind == kernel_kind::nd_range ? std::uint64_t{local[0]} * local[1] * local[2]
                                                         : format::ptx_block_threads;
}

/// Nothing if the sizes are unknown, or if the kernel is too short for them to matter.
std::optional<blocks> blocks_of(const kernel_module& kernel) {
  const auto& global = kernel.job.variant.global_size;
  const std::uint64_t items = global[0] * global[1] * global[2];
  const std::uint64_t group = group_items(kernel);
  if (items == 0 || group == 0 || kernel.job.target.multiprocessors == 0 || !kernel.facts.has_loops)
    return std::nullopt;
  return blocks{llvm::divideCeil(items, group), llvm::divideCeil(group, warp_size),
                kernel.job.target.multiprocessors}
      .split(kernel.facts.ptx.group_parts);
}

/// Whether it relies on the warps of a work-group sharing a multiprocessor.
bool needs_whole_group(const llvm::Instruction* instruction) {
  if (ir::assembly_of(*instruction)) return true;
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(instruction))
    return call->getIntrinsicID() == llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all;
  const std::optional<builtin> which = builtin_of(*instruction);
  if (!which) return instruction->isAtomic() || instruction->isVolatile();
  if (which == builtin::dynamic_local || which == builtin::scratch) return true;
  if (which != builtin::fence && (*which < builtin::atomic32 || *which > builtin::compare_exchange64))
    return false;
  const auto& call = llvm::cast<llvm::CallInst>(*instruction);
  return constant_argument<scope>(call, call.arg_size() - 1).value_or(scope::work_group) < scope::device;
}

}  // namespace

void choose_group_parts(kernel_module& kernel) {
  const std::optional<blocks> whole = blocks_of(kernel);
  if (!whole || kernel.job.kernel.kind != kernel_kind::nd_range || group_items(kernel) % warp_size != 0 ||
      whole->warps_on_busiest() > half_full || llvm::any_of(kernel.module->globals(), is_local_variable) ||
      llvm::any_of(all_instructions(*kernel.module), needs_whole_group))
    return;
  std::uint32_t& best = kernel.facts.ptx.group_parts;
  for (std::uint32_t parts = 2; parts <= whole->warps_in_each; ++parts) {
    // The parts no longer share a cache, so each step must gain a quarter.
    if (whole->warps_in_each % parts == 0 &&
        4 * whole->split(parts).warps_on_busiest() <= 3 * whole->split(best).warps_on_busiest())
      best = parts;
  }
  if (best > 1) kernel.report(llvm::formatv("spread out: each work-group runs as {0} blocks", best));
}

unsigned few_blocks_per_multiprocessor(const kernel_module& kernel) {
  const std::optional<blocks> launch = blocks_of(kernel);
  return launch && launch->warps_on_busiest() <= half_full ? launch->on_busiest() : 0;
}

bool has_few_warps(const kernel_module& kernel) {
  const std::optional<blocks> launch = blocks_of(kernel);
  return launch && launch->warps_on_busiest() <= few_warps;
}

unsigned registers_of_each_thread(const kernel_module& kernel) {
  const std::optional<blocks> launch = blocks_of(kernel);
  // Each scheduler has a quarter of the warps and of the registers.
  const std::uint64_t warps = launch ? llvm::divideCeil(launch->warps_on_busiest(), 4) : 1;
  return std::min(scheduler_registers / (warps * warp_size), most_thread_registers);
}

std::uint64_t most_block_threads(const kernel_module& kernel) {
  return group_items(kernel) / kernel.facts.ptx.group_parts;
}

}  // namespace spoke::codegen::ptx
