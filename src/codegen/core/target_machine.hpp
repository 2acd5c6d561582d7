// LLVM's back ends.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

namespace spoke::codegen {

/// Makes position-independent code, and fuses only the multiplications and additions that the IR lets it.
std::unique_ptr<llvm::TargetMachine> create_target_machine(llvm::StringRef triple, llvm::StringRef processor,
                                                           llvm::StringRef features,
                                                           llvm::CodeGenOptLevel level);

/// Runs the back end, and returns the object file or the assembly.
std::string emit(llvm::Module&, llvm::TargetMachine&, llvm::CodeGenFileType);

/// For what a back end takes from the command line alone. It lasts as long as the process.
void set_llvm_option(llvm::StringRef name, llvm::StringRef value);

}  // namespace spoke::codegen
