// Kernels are parsed as host code, so only its text tells inline PTX from the host's assembly.
#pragma once

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Regex.h>

namespace spoke::ir {

/// Whether it has an instruction such as `add.u32 ...;`, or is one of the few that have no suffix.
inline bool looks_like_ptx(llvm::StringRef text) {
  static const llvm::Regex instruction(
      R"((^|[{(;[:space:]])([a-z][a-z0-9]*(\.[a-zA-Z0-9_:]+)+([[:space:]][^;]*)?|trap|exit|brkpt);)");
  return instruction.match(text);
}

/// Null for any other instruction.
inline const llvm::InlineAsm* assembly_of(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr ? llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand()) : nullptr;
}

inline bool is_inline_ptx(const llvm::Instruction& instruction) {
  return assembly_of(instruction) != nullptr && looks_like_ptx(assembly_of(instruction)->getAsmString());
}

}  // namespace spoke::ir
