// The whole pipeline: the passes that every target shares, then the target's own.
//
// The optimising targets take what the shared passes leave:
//
// - `void entry(ptr closure)` and the kept functions, which it calls directly, with all else inlined and
// their
//   scalar code optimised. Only the entry has barriers, collectives, positions and local variables.
//   The module still has the host's triple and data layout, but no function names a processor.
// - Builtins are calls, whose attributes say what they touch and what range they return. Every axis is a
//   constant, and sizes that the variant fixes are constants instead of calls.
// - Loads from the closure are invariant, and the variant's promises are applied.
// - Floating point is settled: see passes/floating_point.hpp. Maths never sets errno.
// - The facts about specialisation (`has_loops`, `useful_*`, `pointers`, `footprint`) are filled in.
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
#include "codegen/passes/inline.hpp"
#include "codegen/passes/launch_geometry.hpp"
#include "codegen/passes/load.hpp"
#include "codegen/passes/opportunities.hpp"
#include "codegen/passes/simplify.hpp"
#include "codegen/ptx/compile.hpp"
#include "codegen/reference/compile.hpp"
#include "codegen/spirv/compile.hpp"

namespace spoke::codegen {
namespace {

struct target_steps {
  /// Where in the shared passes the target takes over.
  enum { before_flattening, before_optimising, at_end } takes_over;
  format::kernel_binary (*compile)(kernel_module&);
  void (*settle_floating_point)(kernel_module&) = nullptr;
};

/// In the order of target_kind.
constexpr target_steps steps_of_targets[] = {
    {target_steps::at_end, compile_for_cpu, settle_for_cpu},
    {target_steps::before_optimising, compile_for_reference},
    {target_steps::before_flattening, compile_for_check},
    {target_steps::at_end, compile_for_ptx, settle_for_ptx},
    {target_steps::at_end, compile_for_spirv, settle_for_spirv},
};
static_assert(std::size(steps_of_targets) == std::size(all_targets));

}  // namespace

format::kernel_binary compile(const format::job& job, llvm::ArrayRef<std::string> only_steps) {
  opened_unit home;
  kernel_module kernel(job, home, only_steps);
  kernel.step("load", load_kernel);
  return compile_loaded(kernel);
}

format::kernel_binary compile_loaded(kernel_module& kernel) {
  const format::job& job = kernel.job;
  const target_steps& target = llvm::ArrayRef(steps_of_targets)[static_cast<std::size_t>(job.target.kind)];
  kernel.step("library", link_device_library);
  kernel.step("entry", describe_entry);
  if (target.takes_over == target_steps::before_flattening) return target.compile(kernel);
  kernel.step("subscripts", drop_subscripts);
  flatten(kernel);
  if (!traits_of(job.target.kind).has_segments) kernel.step("segments", widen_segments);
  kernel.step("declarations", describe_declarations);

  // The reference is what optimised code is tested against, so it shares no optimisation with it.
  if (target.takes_over == target_steps::before_optimising) return target.compile(kernel);
  kernel.step("clean-up", clean_up);

  // From here on closure fields, axes and memory orders are constants.
  kernel.step("axes", fix_axes);
  kernel.step("atomics", relax_atomics);
  kernel.step("closure", mark_closure_loads);
  kernel.step("floating-point", target.settle_floating_point);
  kernel.step("opportunities", find_opportunities);
  kernel.step("footprint", find_footprint);
  // From here on variants differ.

  kernel.step("geometry", apply_launch_geometry);
  kernel.step("fields", apply_known_fields);
  kernel.step("aliasing", separate_memories);
  kernel.step("optimise", optimise);
  kernel.step("loops", find_loops);

  return target.compile(kernel);
}

}  // namespace spoke::codegen
