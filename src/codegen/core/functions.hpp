// The functions of a kernel: its entry, and the kept functions, which are those that are not inlined.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace spoke::codegen {

inline constexpr llvm::StringLiteral kept_attribute = "spoke-kept";
/// Every cycle of calls passes through a kept function that has this.
inline constexpr llvm::StringLiteral recursive_attribute = "spoke-recursive";
/// A kept function that `listens`, itself or through those that it calls.
inline constexpr llvm::StringLiteral listening_attribute = "spoke-listens";

inline bool is_kept(const llvm::Function& function) { return function.hasFnAttribute(kept_attribute); }

/// Null unless the instruction calls a kept function.
llvm::Function* kept_callee(const llvm::Instruction&);

/// Whether it has a loop of its own, of any form.
bool has_back_edge(const llvm::Function&);

/// Lists of their own, so that the caller may add and erase functions as it goes.
std::vector<llvm::Function*> defined_functions(llvm::Module&);
std::vector<llvm::Function*> kept_functions(llvm::Module&);
std::vector<llvm::Instruction*> all_instructions(llvm::Module&);

using function_set = llvm::SmallSetVector<llvm::Function*, 8>;

/// The functions that have such an instruction, and all that call them, directly or not.
function_set functions_reaching(llvm::Module&, llvm::function_ref<bool(const llvm::Instruction&)> is_wanted);

/// Moves the body to a function with one more parameter. The old one is left for its callers.
llvm::Function* with_parameter(llvm::Function&, llvm::Type*);

inline llvm::Argument* last_parameter(const llvm::Function& function) {
  return function.getArg(function.arg_size() - 1);
}

}  // namespace spoke::codegen
