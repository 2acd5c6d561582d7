#include "codegen/core/target_machine.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/errors.hpp"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

/// Stands for each part of LLVM that static_llvm.cmake leaves out.
extern "C" void spoke_absent_llvm_part() {}

namespace spoke::codegen {

std::unique_ptr<llvm::TargetMachine> create_target_machine(llvm::StringRef triple, llvm::StringRef processor,
                                                           llvm::StringRef features,
                                                           llvm::CodeGenOptLevel level) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();

  const llvm::Triple parsed(triple);
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(parsed, error);
  if (!target) internal_error(error);
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(parsed, processor, features, {}, llvm::Reloc::PIC_, std::nullopt, level));
}

void set_llvm_option(llvm::StringRef name, llvm::StringRef value) {
  llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
  if (!option || option->addOccurrence(0, name, value))
    internal_error("LLVM does not take the option " + name + "=" + value);
}

std::string emit(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType type) {
  for (const llvm::Function& function : module)
    invariant(function.use_empty() || !builtin_of(function), function.getName() + " has been lowered");
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type)) {
    internal_error("LLVM cannot write this kind of file for " + machine.getTargetTriple().str());
  }
  passes.run(module);
  return std::string(bytes);
}

}  // namespace spoke::codegen
