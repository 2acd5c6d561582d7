#pragma once

#include <llvm/IR/Module.h>

namespace spoke::codegen::cpu {

/// Where a kernel calls very many maths functions, moves each into a kept function, so that its polynomial is
/// compiled once. The results keep their bits.
void share_maths(llvm::Module&);

}  // namespace spoke::codegen::cpu
