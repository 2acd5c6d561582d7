#include "codegen/ptx/machine.hpp"

#include "codegen/core/errors.hpp"
#include "codegen/core/target_machine.hpp"
#include "codegen/gpu/entry.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/MC/MCSubtargetInfo.h>

namespace spoke::codegen::ptx {
namespace {

constexpr llvm::StringLiteral triple = "nvptx64-nvidia-cuda";

/// The first with shuffles and votes that name their lanes.
constexpr unsigned oldest_isa = 60;

/// Line directives serve NVIDIA's profilers and sanitizer. Anything more would make ptxas stop optimising.
void keep_only_lines(llvm::Module& module) {
  llvm::stripNonLineTableDebugInfo(module);
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  llvm::NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu");
  if (!units) return;
  units->clearOperands();
  for (const llvm::DICompileUnit* unit : finder.compile_units()) {
    llvm::DIBuilder builder(module);
    llvm::DICompileUnit* lines =
        builder.createCompileUnit(unit->getSourceLanguage(), unit->getFile(), "", true, "", 0, "",
                                  llvm::DICompileUnit::DebugDirectivesOnly);
    for (llvm::DISubprogram* function : finder.subprograms()) {
      if (function->getUnit() == unit) function->replaceUnit(lines);
    }
  }
}

}  // namespace

unsigned architecture_of(const format::target& target) {
  llvm::StringRef name = target.processor;
  unsigned number = 0;
  if (!name.consume_front("sm_") || name.getAsInteger(10, number) ||
      number < format::ptx_oldest_architecture || number > 9999) {
    refuse("'" + target.processor + "' is not an NVIDIA architecture from sm_" +
           llvm::Twine(format::ptx_oldest_architecture) + " onwards");
  }
  return number;
}

std::unique_ptr<llvm::TargetMachine> create_machine(const format::target& target) {
  const auto any_gpu = create_target_machine(triple, "", "", llvm::CodeGenOptLevel::None);
  const llvm::MCSubtargetInfo& known = *any_gpu->getMCSubtargetInfo();

  unsigned architecture = architecture_of(target);
  while (!known.isCPUStringValid("sm_" + std::to_string(architecture))) --architecture;

  unsigned isa = oldest_isa;
  for (const llvm::SubtargetFeatureKV& feature : known.getAllProcessorFeatures()) {
    llvm::StringRef name = feature.Key;
    unsigned version = 0;
    if (name.consume_front("ptx") && !name.getAsInteger(10, version) && version <= target.isa_version) {
      isa = std::max(isa, version);
    }
  }
  return create_target_machine(triple, "sm_" + std::to_string(architecture), "+ptx" + std::to_string(isa),
                               llvm::CodeGenOptLevel::Aggressive);
}

void retarget(kernel_module& kernel, const llvm::TargetMachine& machine) {
  refuse_host_features(kernel);
  keep_only_lines(*kernel.module);
  kernel.module->setTargetTriple(machine.getTargetTriple());
  kernel.module->setDataLayout(machine.createDataLayout());
}

}  // namespace spoke::codegen::ptx
