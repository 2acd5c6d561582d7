#include "codegen/passes/flatten.hpp"

#include "codegen/passes/declarations.hpp"
#include "codegen/passes/floating_point.hpp"
#include "codegen/passes/group_variables.hpp"
#include "codegen/passes/hidden_parameters.hpp"
#include "codegen/passes/hierarchical.hpp"
#include "codegen/passes/indirect_calls.hpp"
#include "codegen/passes/inline.hpp"
#include "codegen/passes/inline_ptx.hpp"
#include "codegen/passes/program_variables.hpp"

namespace spoke::codegen {

void flatten(kernel_module& kernel) {
  kernel.step("indirect-calls", resolve_indirect_calls);
  kernel.step("inline", inline_calls);
  kernel.step("context", pass_context);
  kernel.step("architecture", fix_architecture);
  kernel.step("inline-ptx", settle_inline_ptx);
  kernel.step("program-variables", resolve_program_variables);
  kernel.step("strict-operations", relax_strict_operations);
  kernel.step("group-variables", create_group_variables);
  kernel.step("hierarchical", lower_hierarchical);
}

}  // namespace spoke::codegen
