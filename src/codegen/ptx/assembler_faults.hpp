// Rewrites the instructions that NVIDIA's assembler is known to translate wrongly.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace spoke::codegen::ptx {

/// Returns PTX with the same meaning. It works on text because LLVM would undo the same changes in IR.
std::string avoid_assembler_faults(llvm::StringRef ptx);

}  // namespace spoke::codegen::ptx
