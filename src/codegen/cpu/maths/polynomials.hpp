// The commonest maths functions, written out in the kernel for their ordinary arguments.
//
// A call spills every vector register and keeps the vectors of an interleaved region from overlapping, which
// together cost as much as these functions do. The library still takes each argument that is not ordinary.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace spoke::codegen::cpu {

struct approximation {
  llvm::Value* value;
  /// The lanes in which the value is not to be used. Null if there never are any.
  llvm::Value* unusual = nullptr;
};

/// Builds x 2^n for a whole n, with one rounding.
using scaling = llvm::function_ref<llvm::Value*(llvm::Value* x, llvm::Value* n)>;

/// For scalars and vectors: exp, log, pow, sin and cos of float or double, and erf of float. Needs fused
/// multiply-add to be quick. `scale` is null if the processor has no instruction for it.
std::optional<approximation> approximate(llvm::IRBuilderBase& builder, llvm::StringRef function,
                                         llvm::ArrayRef<llvm::Value*> arguments, scaling scale);

}  // namespace spoke::codegen::cpu
