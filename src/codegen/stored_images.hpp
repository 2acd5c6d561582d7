// Finds the images in what spoke++ has written.
#pragma once

#include <llvm/Support/MemoryBufferRef.h>

#include <string>

namespace spoke::codegen {

/// One after another, from a program, a shared library or an object file, which `-flto` makes bitcode.
std::string images_in(llvm::MemoryBufferRef file);

}  // namespace spoke::codegen
