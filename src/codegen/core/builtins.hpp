// The builtins of include/spoke/builtins.hpp as codegen sees them: calls to declared functions.
#pragma once

#include "codegen/core/errors.hpp"
#include "format/image.hpp"

#include <spoke/builtins.hpp>

#include <llvm/IR/IRBuilder.h>

#include <optional>
#include <vector>

// clang-format off
#define SPOKE_FOR_EACH_BUILTIN(X)                                                         \
  X(global_id) X(global_size) X(local_id) X(local_size) X(group_id) X(group_count)        \
  X(sub_group_width) X(sub_group_id) X(sub_group_lane)                                    \
  X(group_barrier) X(sub_group_barrier) X(fence) X(shuffle32) X(shuffle64) X(ballot64)    \
  X(segment_shuffle) X(segment_barrier)                                                   \
  X(atomic32) X(atomic64) X(compare_exchange32) X(compare_exchange64)                     \
  X(dynamic_local) X(scratch) X(workspace) X(address_space) X(subscript)                  \
  X(native) X(rsqrtf) X(rsqrt) X(sinpif) X(sinpi) X(cospif) X(cospi)
// clang-format on

namespace spoke::codegen {

enum class builtin {
#define SPOKE_ENUMERATOR(name) name,
  SPOKE_FOR_EACH_BUILTIN(SPOKE_ENUMERATOR)
#undef SPOKE_ENUMERATOR
};

/// Such as `__spoke_global_id`.
llvm::StringRef symbol_of(builtin);

/// Such as `sin`.
llvm::StringRef name_of(native_op);

/// Which builtin a function is, or a call calls.
std::optional<builtin> builtin_of(const llvm::Value&);

/// A list of its own, so that the caller may erase the calls as it goes.
std::vector<llvm::CallInst*> calls_to(llvm::Module&, llvm::StringRef symbol);
std::vector<llvm::CallInst*> calls_to(llvm::Module&, builtin);

bool calls_any(llvm::Module&, std::initializer_list<builtin>);

/// Replaces each call by what `lower` builds in front of it, which is null if the call returns nothing.
using lowering = llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&, llvm::CallInst&)>;
void replace_calls(llvm::Module&, llvm::StringRef symbol, lowering lower);
void replace_calls(llvm::Module&, builtin, lowering lower);

/// Declares, in the builder's module, a function whose result depends on its arguments alone.
llvm::Function* declare_pure(llvm::IRBuilderBase&, llvm::StringRef symbol, llvm::Type* result,
                             llvm::ArrayRef<llvm::Type*> parameters);

/// An argument as an integer or an enumeration, if it is constant.
template <typename T>
std::optional<T> constant_argument(const llvm::CallInst& call, unsigned index) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(index));
  if (!constant) return std::nullopt;
  return static_cast<T>(constant->getZExtValue());
}

/// The operation that is the first argument of an atomic or native builtin.
template <typename Enum>
Enum operation_of(const llvm::CallInst& call) {
  const auto operation = constant_argument<Enum>(call, 0);
  if (!operation) {
    refuse("the first argument of " + call.getCalledFunction()->getName() +
           " must be a compile-time constant");
  }
  return *operation;
}

/// Whether the variable lives in local memory, one for each work-group.
inline bool is_local_variable(const llvm::GlobalVariable& variable) {
  return variable.getSection() == llvm::StringRef(format::local_section);
}

}  // namespace spoke::codegen
