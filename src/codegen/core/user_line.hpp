#pragma once

#include "format/check_abi.hpp"

#include <llvm/IR/DebugInfoMetadata.h>

namespace spoke::codegen {

/// Of a location and the calls that it was inlined through, the innermost in the user's own code; or null.
inline const llvm::DILocation* user_line(const llvm::DILocation* line) {
  for (; line != nullptr; line = line->getInlinedAt()) {
    const std::string path = (line->getDirectory() + "/" + line->getFilename()).str();
    if (line->getLine() != 0 && !format::is_library_file(path)) break;
  }
  return line;
}

}  // namespace spoke::codegen
