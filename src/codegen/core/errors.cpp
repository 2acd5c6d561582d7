#include "codegen/core/errors.hpp"

#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

namespace spoke::codegen {

void refuse(const llvm::Twine& message) {
  llvm::outs().flush();
  llvm::errs() << "spoke-codegen: " << message << '\n';
  std::_Exit(EXIT_FAILURE);
}

void internal_error(const llvm::Twine& message) { refuse(message + ". This is a bug in Spoke."); }

void invariant(bool holds, const llvm::Twine& claim, std::source_location where) {
  if (holds) return;
  internal_error("it is not true that " + claim + " (" + llvm::sys::path::filename(where.file_name()) + ":" +
                 llvm::Twine(where.line()) + ")");
}

}  // namespace spoke::codegen
