#include "codegen/host/machine.hpp"

#include "codegen/core/errors.hpp"
#include "codegen/core/target_machine.hpp"
#include "format/host.hpp"

#include <spoke/position.hpp>

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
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
  if (format::host_is_arm) {
    if (processor == format::arm_baseline) processor = "generic";
    // Frames must have fixed sizes, and vectors are NEON's.
    for (const char* scalable : {"sve", "sme"}) features.AddFeature(scalable, false);
  }
  auto machine =
      create_target_machine(format::host_is_arm ? "aarch64-unknown-linux-gnu" : "x86_64-unknown-linux-gnu",
                            processor, features.getString(), level);
  if (!machine->getMCSubtargetInfo()->isCPUStringValid(processor)) {
    refuse("'" + processor +
           (format::host_is_arm ? "' is not an Arm processor; try native or armv8-a"
                                : "' is not an x86-64 processor; try native or x86-64-v3"));
  }
  // Unoptimised code would otherwise go through GlobalISel, which differs on odd types.
  machine->setGlobalISel(false);
  // A prologue that probes a large frame overwrites r11, even when it has been moved to where that is in use.
  static const bool once = (set_llvm_option("enable-shrink-wrap", "false"), true);
  static_cast<void>(once);
  // Control must not run off the end of a kernel whose behaviour is undefined.
  machine->Options.TrapUnreachable = true;
  machine->Options.NoTrapAfterNoreturn = true;
  machine->Options.EmitStackSizeSection = true;
  return machine;
}

std::uint64_t frame_bound(const llvm::Function& function) {
  const llvm::DataLayout& layout = function.getDataLayout();
  std::uint64_t bytes = 0;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      bytes += variable->getAllocationSize(layout).value_or(llvm::TypeSize::getZero()) +
               variable->getAlign().value();
    }
    if (instruction.getType()->isSized()) bytes += 2 * layout.getTypeAllocSize(instruction.getType());
  }
  return bytes;
}

std::uint32_t sub_group_width_of(const kernel_module& kernel, std::uint32_t usual) {
  const std::uint32_t required = kernel.job.kernel.required_sub_group_size;
  if (required > max_sub_group_width || (required & (required - 1)) != 0)
    kernel.refuse("a sub-group cannot have " + llvm::Twine(required) + " work-items; ask for 4, 8, 16 or 32");
  return required != 0 ? required : usual;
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
