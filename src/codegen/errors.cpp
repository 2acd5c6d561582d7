#include "codegen/errors.hpp"

#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

namespace spoke::codegen {

void refuse(const llvm::Twine& message) {
  llvm::outs().flush();
  llvm::errs() << "spoke-codegen: " << message << '\n';
  std::_Exit(EXIT_FAILURE);
}

void internal_error(const llvm::Twine& message) { refuse(message + ". This is a bug in Spoke."); }

}  // namespace spoke::codegen
