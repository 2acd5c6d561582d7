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
  /// The lanes in which the value is not to be used.
  llvm::Value* unusual;
};

/// For scalars and vectors: exp, log, pow, sin and cos of float or double, and erf of float. Needs fused
/// multiply-add to be quick.
std::optional<approximation> approximate(llvm::IRBuilderBase& builder, llvm::StringRef function,
                                         llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace spoke::codegen::cpu
