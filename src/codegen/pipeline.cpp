// The whole pipeline: the passes that every target shares, then the target's own.
#include "codegen/pipeline.hpp"

#include "codegen/errors.hpp"
#include "codegen/passes/aliasing.hpp"
#include "codegen/passes/atomics.hpp"
#include "codegen/passes/closure.hpp"
#include "codegen/passes/declarations.hpp"
#include "codegen/passes/floating_point.hpp"
#include "codegen/passes/footprint.hpp"
#include "codegen/passes/group_variables.hpp"
#include "codegen/passes/hierarchical.hpp"
#include "codegen/passes/inline.hpp"
#include "codegen/passes/launch_geometry.hpp"
#include "codegen/passes/load.hpp"
#include "codegen/passes/opportunities.hpp"
#include "codegen/passes/program_variables.hpp"
#include "codegen/passes/simplify.hpp"
#include "codegen/targets.hpp"

namespace spoke::codegen {
namespace {

bool has_segments(format::target_kind kind) {
  return kind == format::target_kind::ptx || kind == format::target_kind::reference;
}

void settle_for_target(kernel_module& kernel) {
  switch (kernel.job.target.kind) {
    case format::target_kind::cpu: return settle_for_cpu(kernel);
    case format::target_kind::ptx: return settle_for_ptx(kernel);
    default: return settle_floating_point(kernel, {.orders_zeros = false});
  }
}

}  // namespace

void flatten(kernel_module& kernel) {
  kernel.step("inline", inline_everything);
  kernel.step("architecture", fix_architecture);
  kernel.step("program-variables", resolve_program_variables);
  kernel.step("strict-operations", relax_strict_operations);
  kernel.step("group-variables", create_group_variables);
  kernel.step("hierarchical", lower_hierarchical);
}

format::kernel_binary compile(const format::job& job) {
  kernel_module kernel(job);
  kernel.step("load", load_kernel);
  kernel.step("library", link_device_library);
  kernel.step("entry", describe_entry);
  if (job.target.kind == format::target_kind::check) return compile_for_check(kernel);
  kernel.step("subscripts", drop_subscripts);
  flatten(kernel);
  if (!has_segments(job.target.kind)) kernel.step("segments", widen_segments);
  kernel.step("declarations", describe_declarations);

  // The reference is what optimised code is tested against, so it shares no optimisation with it.
  if (job.target.kind == format::target_kind::reference) {
    kernel.step("promote", "function(sroa,instsimplify)");
    return compile_for_reference(kernel);
  }
  kernel.step("clean-up", clean_up);

  // From here on closure fields, axes and memory orders are constants.
  kernel.step("axes", fix_axes);
  kernel.step("atomics", relax_atomics);
  kernel.step("closure", mark_closure_loads);
  kernel.step("floating-point", settle_for_target);
  kernel.step("opportunities", find_opportunities);
  kernel.step("footprint", find_footprint);
  // From here on variants differ.

  kernel.step("geometry", apply_launch_geometry);
  kernel.step("fields", apply_known_fields);
  kernel.step("aliasing", separate_memories);
  kernel.step("optimise", optimise);
  kernel.step("loops", find_loops);

  switch (job.target.kind) {
    case format::target_kind::cpu: return compile_for_cpu(kernel);
    case format::target_kind::ptx: return compile_for_ptx(kernel);
    case format::target_kind::spirv: return compile_for_spirv(kernel);
    default: internal_error("the job names a target that does not exist");
  }
}

}  // namespace spoke::codegen
