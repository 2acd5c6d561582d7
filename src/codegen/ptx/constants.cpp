#include "codegen/ptx/constants.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>

namespace spoke::codegen::ptx {
namespace {

using namespace llvm;

bool leads_to_itself(const GlobalVariable& variable) {
  SetVector<const User*> holders;
  holders.insert(&variable);
  for (std::size_t next = 0; next < holders.size(); ++next) {
    for (const User* user : holders[next]->users()) {
      if (user == &variable) return true;
      if (isa<Constant>(user)) holders.insert(user);
    }
  }
  return false;
}

}  // namespace

void refuse_circular_constants(kernel_module& kernel) {
  for (const GlobalVariable& variable : kernel.module->globals()) {
    if (!leads_to_itself(variable)) continue;
    kernel.refuse("the constant '" + demangle(variable.getName()) +
                  "' holds pointers that lead back to itself, which the CUDA backend does not support; "
                  "store indices instead, or build it in device memory");
  }
}

}  // namespace spoke::codegen::ptx
