#include "codegen/passes/inline_ptx.hpp"

#include "codegen/core/functions.hpp"
#include "ir/inline_ptx.hpp"

#include <llvm/ADT/StringExtras.h>

namespace spoke::codegen {
namespace {

using namespace llvm;

/// On x86, braces and bars choose among dialects, and Clang has written them as `$(`, `$)` and `$|`.
std::string with_plain_braces(StringRef text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t which =
        text[at] == '$' && at + 1 < text.size() ? StringRef("()|$").find(text[at + 1]) : StringRef::npos;
    if (which == StringRef::npos) {
      plain += text[at];
    } else {
      plain += std::array{"{", "}", "|", "$$"}[which];
      ++at;
    }
  }
  return plain;
}

char register_for(const Type& type) {
  if (type.isFloatTy() || type.isDoubleTy()) return type.isFloatTy() ? 'f' : 'd';
  if (type.isPointerTy() || type.getPrimitiveSizeInBits() == 64) return 'l';
  return type.getPrimitiveSizeInBits() == 16 ? 'h' : 'r';
}

void restore(CallInst& call, const InlineAsm& host) {
  SmallVector<Type*> operands;
  if (Type* result = call.getType(); !result->isVoidTy())
    append_range(operands, result->isStructTy() ? result->subtypes() : ArrayRef(result));
  append_range(operands, call.getFunctionType()->params());

  SmallVector<std::string> constraints;
  for (const StringRef given : split(host.getConstraintString(), ',')) {
    if (given.starts_with("~") && given != "~{memory}") continue;
    std::string& constraint = constraints.emplace_back(given);
    if (given.ends_with("r")) constraint.back() = register_for(*operands[constraints.size() - 1]);
  }
  call.setCalledOperand(InlineAsm::get(call.getFunctionType(), with_plain_braces(host.getAsmString()),
                                       join(constraints, ","), host.hasSideEffects()));
  // It may be a shuffle or a barrier.
  call.setConvergent();
}

}  // namespace

void settle_inline_ptx(kernel_module& kernel) {
  if (functions_reaching(*kernel.module, ir::is_inline_ptx).empty()) return;
  kernel.run_llvm_passes("function(sroa,sroa,sccp,unreachableblockelim),globaldce");
  for (Instruction* instruction : all_instructions(*kernel.module)) {
    if (!ir::is_inline_ptx(*instruction)) continue;
    if (kernel.job.target.kind != format::target_kind::ptx) {
      kernel.refuse(
          "it contains inline PTX, which only NVIDIA GPUs run; put that under if_architecture_is, with C++ "
          "for other devices",
          instruction);
    }
    restore(cast<CallInst>(*instruction), *ir::assembly_of(*instruction));
  }
}

}  // namespace spoke::codegen
