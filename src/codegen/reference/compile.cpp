#include "codegen/reference/compile.hpp"

#include "codegen/passes/stack_guard.hpp"
#include "codegen/reference/work_item.hpp"
#include "format/reference_abi.hpp"

namespace spoke::codegen {

format::kernel_binary compile_for_reference(kernel_module& kernel) {
  kernel.step("promote", "function(sroa,instsimplify)");
  const std::size_t site_count = reference::meeting_sites(kernel).size();
  kernel.step("stack-guard", [](kernel_module& kernel) { guard_stack(kernel, host_stack_factor); });
  kernel.step("add-work-item", reference::add_work_item_parameter);
  kernel.step("lower-builtins", [](kernel_module& kernel) {
    reference::lower_builtins(kernel, format::reference_sub_group_width, 1);
  });
  kernel.report("not vectorised: the reference executor runs one work-item at a time");
  return reference::link_kernel(kernel, site_count, llvm::CodeGenOptLevel::None);
}

}  // namespace spoke::codegen
