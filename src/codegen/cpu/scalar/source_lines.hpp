// Lets debuggers and profilers find the user's lines in vectorised code.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

namespace spoke::codegen::cpu {

/// Drops variables and inlined calls, which describe one work-item and not a vector of them, and leaves each
/// instruction the innermost line of the user's own. Returns the one scope of those lines, for the function
/// that they end up in; or null if there is no debug information.
llvm::DISubprogram* keep_user_lines(llvm::Function& body, llvm::StringRef name);

}  // namespace spoke::codegen::cpu
