#include "codegen/passes/identify.hpp"

#include "format/archive.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/TypeFinder.h>

namespace spoke::codegen {

format::digest identify(kernel_module& kernel) {
  llvm::Module& module = *kernel.module;
  kernel.entry->setName("kernel");
  // Clang numbers these through the whole unit.
  llvm::TypeFinder types;
  types.run(module, /*onlyNamed=*/true);
  for (llvm::StructType* type : types) type->setName("");
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getName().starts_with(".str")) variable.setName("");
  }
  // Only the reference executor describes variables and types to debuggers.
  if (kernel.job.target.kind != format::target_kind::reference) llvm::stripNonLineTableDebugInfo(module);

  format::kernel_description description = kernel.job.kernel;
  description.symbol = description.name = description.location = "";
  std::string text = format::encode(kernel.job.target, kernel.job.variant, description);
  std::string listing;
  llvm::raw_string_ostream(listing) << module;
  for (const llvm::StringRef line : llvm::split(listing, '\n'))
    text += line.contains("!DIFile(") ? line.split(", checksumkind: ").first : line;
  return format::digest::of(text);
}

}  // namespace spoke::codegen
