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

/// LLVM chooses it when it is given no version, and tells only by printing it.
unsigned first_isa_with(const std::string& processor) {
  const auto machine = create_target_machine(triple, processor, "", llvm::CodeGenOptLevel::None);
  llvm::LLVMContext context;
  llvm::Module empty("", context);
  empty.setTargetTriple(machine->getTargetTriple());
  empty.setDataLayout(machine->createDataLayout());
  return format::ptx_version_in(emit(empty, *machine, llvm::CodeGenFileType::AssemblyFile));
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

namespace {

/// The newest processor and PTX version that LLVM knows, up to the target's. The version is raised if the
/// processor needs that.
std::pair<std::string, unsigned> nearest_known(const format::target& target) {
  const auto any_gpu = create_target_machine(triple, "", "", llvm::CodeGenOptLevel::None);
  const llvm::MCSubtargetInfo& known = *any_gpu->getMCSubtargetInfo();

  unsigned architecture = architecture_of(target);
  while (!known.isCPUStringValid("sm_" + std::to_string(architecture))) --architecture;

  const std::string processor = "sm_" + std::to_string(architecture);
  unsigned isa = std::max(oldest_isa, first_isa_with(processor));
  for (const llvm::SubtargetFeatureKV& feature : known.getAllProcessorFeatures()) {
    llvm::StringRef name = feature.Key;
    unsigned version = 0;
    if (name.consume_front("ptx") && !name.getAsInteger(10, version) && version <= target.isa_version) {
      isa = std::max(isa, version);
    }
  }
  return {processor, isa};
}

}  // namespace

unsigned isa_version_of(const format::target& target) { return nearest_known(target).second; }

std::unique_ptr<llvm::TargetMachine> create_machine(const format::target& target) {
  const auto [processor, isa] = nearest_known(target);
  return create_target_machine(triple, processor, "+ptx" + std::to_string(isa),
                               llvm::CodeGenOptLevel::Aggressive);
}

llvm::GlobalVariable* declare_shared_memory(llvm::Module& module) {
  auto* shared =
      new llvm::GlobalVariable(module, llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), 0),
                               false, llvm::GlobalValue::ExternalLinkage, nullptr, "local_memory", nullptr,
                               llvm::GlobalValue::NotThreadLocal, shared_space);
  shared->setAlignment(llvm::Align(local_memory_alignment));
  return shared;
}

void retarget(kernel_module& kernel, const llvm::TargetMachine& machine) {
  refuse_host_features(kernel);
  keep_only_lines(*kernel.module);
  kernel.module->setTargetTriple(machine.getTargetTriple());
  kernel.module->setDataLayout(machine.createDataLayout());
}

}  // namespace spoke::codegen::ptx
