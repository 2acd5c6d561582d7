#include "codegen/host/machine.hpp"

#include "codegen/errors.hpp"
#include "codegen/target_machine.hpp"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

namespace spoke::codegen::host {

std::unique_ptr<llvm::TargetMachine> create_machine(const format::target& target,
                                                    llvm::CodeGenOptLevel level) {
  std::string processor = target.processor;
  llvm::SubtargetFeatures features;
  if (processor == "native") {
    processor = llvm::sys::getHostCPUName();
    // The name is not enough: a hypervisor or the firmware may have turned some of its features off.
    for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
      features.AddFeature(feature.first(), feature.second);
    }
  }
  auto machine = create_target_machine("x86_64-unknown-linux-gnu", processor, features.getString(), level);
  if (!machine->getMCSubtargetInfo()->isCPUStringValid(processor)) {
    refuse("'" + processor + "' is not an x86-64 processor; try native or x86-64-v3");
  }
  // Control must not run off the end of a kernel whose behaviour is undefined.
  machine->Options.TrapUnreachable = true;
  machine->Options.NoTrapAfterNoreturn = true;
  return machine;
}

void retarget(llvm::Module& module, const llvm::TargetMachine& machine) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr("target-cpu", machine.getTargetCPU());
    function.addFnAttr("target-features", machine.getTargetFeatureString());
    function.removeFnAttr("tune-cpu");
  }
}

}  // namespace spoke::codegen::host
