// The whole pipeline: the passes that every target shares, then the target's own.
//
// The optimising targets take what the shared passes leave:
//
// - `void entry(ptr closure)` and the kept functions, which it calls directly, with all else inlined and
//   their scalar code optimised. Only the entry has barriers, collectives, positions and local variables.
//   The module still has the host's triple and data layout, but no function names a processor.
// - Builtins are calls, whose attributes say what they touch and what range they return. Every axis is a
//   constant, and sizes that the variant fixes are constants instead of calls.
// - Loads from the closure are invariant, and the variant's promises are applied.
// - Floating point is settled: see passes/floating_point.hpp. Maths never sets errno.
// - The facts about specialisation (`has_loops`, `useful_*`, `pointers`, `footprint`) and fusion are filled
// in.
#include "codegen/pipeline.hpp"

#include "codegen/check/compile.hpp"
#include "codegen/core/targets.hpp"
#include "codegen/cpu/compile.hpp"
#include "codegen/passes/aliasing.hpp"
#include "codegen/passes/atomics.hpp"
#include "codegen/passes/closure.hpp"
#include "codegen/passes/declarations.hpp"
#include "codegen/passes/flatten.hpp"
#include "codegen/passes/footprint.hpp"
#include "codegen/passes/fusion.hpp"
#include "codegen/passes/inline.hpp"
#include "codegen/passes/launch_geometry.hpp"
#include "codegen/passes/load.hpp"
#include "codegen/passes/opportunities.hpp"
#include "codegen/passes/shared_accesses.hpp"
#include "codegen/passes/simplify.hpp"
#include "codegen/passes/work.hpp"
#include "codegen/ptx/compile.hpp"
#include "codegen/ptx/constant_arguments.hpp"
#include "codegen/reference/compile.hpp"
#include "codegen/spirv/compile.hpp"
#include "format/archive.hpp"

namespace spoke::codegen {
namespace {

struct target_steps {
  /// Where in the shared passes the target takes over.
  enum { before_flattening, before_optimising, at_end } takes_over;
  format::kernel_binary (*compile)(kernel_module&);
  void (*settle_floating_point)(kernel_module&) = nullptr;
  /// One part of a fused kernel may load a constant that another has stored.
  void (*settle_fused)(kernel_module&) = nullptr;
  void (*before_clean_up)(kernel_module&) = nullptr;
};

/// In the order of target_kind.
constexpr target_steps steps_of_targets[] = {
    {target_steps::at_end, compile_for_cpu, settle_for_cpu},
    {target_steps::before_optimising, compile_for_reference},
    {target_steps::before_flattening, compile_for_check},
    {target_steps::at_end, compile_for_ptx, settle_for_ptx, ptx::hide_arguments_that_may_become_constant},
    {target_steps::at_end, compile_for_spirv, settle_for_spirv, nullptr, prepare_for_spirv},
};
static_assert(std::size(steps_of_targets) == std::size(all_targets));

const target_steps& steps_for(const kernel_module& kernel) {
  return llvm::ArrayRef(steps_of_targets)[static_cast<std::size_t>(kernel.job.target.kind)];
}

/// Runs the shared passes up to floating point, or until the target takes over.
void settle(kernel_module& kernel) {
  const target_steps& target = steps_for(kernel);
  kernel.step("library", link_device_library);
  kernel.step("entry", describe_entry);
  if (target.takes_over == target_steps::before_flattening) return;
  kernel.step("subscripts", drop_subscripts);
  flatten(kernel);
  if (!traits_of(kernel.job.target.kind).has_segments) kernel.step("segments", widen_segments);
  kernel.step("declarations", describe_declarations);

  // The reference is what optimised code is tested against, so it shares no optimisation with it.
  if (target.takes_over == target_steps::before_optimising) return;
  if (target.before_clean_up) kernel.step("prepare", target.before_clean_up);
  kernel.step("clean-up", clean_up);

  // From here on closure fields, axes and memory orders are constants.
  kernel.step("axes", fix_axes);
  kernel.step("atomics", relax_atomics);
  kernel.step("closure", mark_closure_loads);
  if (kernel.job.variant.is_work_model) return;
  kernel.step("floating-point", target.settle_floating_point);
}

format::kernel_binary compile_work_model(kernel_module& kernel) {
  kernel.step("optimise", optimise);
  return {format::encode(model_work(kernel)), {}};
}

}  // namespace

format::kernel_binary compile(const format::job& job, llvm::ArrayRef<std::string> only_steps) {
  opened_unit home;
  kernel_module kernel(job, home, only_steps);
  load(kernel);
  return compile_loaded(kernel);
}

void load(kernel_module& kernel) {
  if (kernel.job.parts.empty()) return kernel.step("load", load_kernel);
  kernel.step("fuse", [](kernel_module& whole) {
    load_fused_kernel(whole, [](kernel_module& part) {
      load(part);
      settle(part);
    });
    if (const auto settle_again = steps_for(whole).settle_fused) settle_again(whole);
  });
}

format::kernel_binary compile_loaded(kernel_module& kernel) {
  const target_steps& target = steps_for(kernel);
  if (kernel.job.parts.empty()) settle(kernel);
  if (kernel.job.variant.is_work_model) return compile_work_model(kernel);
  if (target.takes_over != target_steps::at_end) return target.compile(kernel);
  kernel.step("opportunities", find_opportunities);
  kernel.step("footprint", find_footprint);
  kernel.step("accesses", find_shared_accesses);
  // From here on variants differ.

  kernel.step("geometry", apply_launch_geometry);
  kernel.step("fields", apply_known_fields);
  kernel.step("aliasing", separate_memories);
  kernel.step("optimise", optimise);
  kernel.step("loops", find_loops);

  return target.compile(kernel);
}

}  // namespace spoke::codegen
