// Cycles that can be entered at several blocks, which `goto` and LLVM's jump threading make.
#pragma once

#include <llvm/IR/Function.h>

namespace spoke::codegen {

bool has_cycle_with_several_entries(llvm::Function&);

/// LLVM's function passes that leave each cycle with one entry. Values go through memory because LLVM 22's
/// fix-irreducible gives a phi the wrong value where one block leads to two entries of a cycle.
inline constexpr llvm::StringLiteral join_loop_entries = "lower-switch,reg2mem,fix-irreducible,mem2reg";

}  // namespace spoke::codegen
