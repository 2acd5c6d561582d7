// The whole pipeline: the passes that every target shares, then the target's own.
#include "codegen/pipeline.hpp"

#include "codegen/errors.hpp"
#include "codegen/passes/inline.hpp"
#include "codegen/passes/load.hpp"
#include "codegen/targets.hpp"

namespace spoke::codegen {

format::kernel_binary compile(const format::job& job) {
  kernel_module kernel(job);
  kernel.step("load", load_kernel);
  kernel.step("inline", inline_everything);
  kernel.step("simplify", "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg)");

  switch (job.target.kind) {
    case format::target_kind::cpu:
    case format::target_kind::reference: return compile_for_reference(kernel);
    default: internal_error("this target is not built in");
  }
}

}  // namespace spoke::codegen
