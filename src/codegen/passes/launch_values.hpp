// Lowers the builtins whose values come from format::launch_parameters, in the same way for every target.
#pragma once

#include "codegen/core/builtins.hpp"
#include "codegen/core/kernel_module.hpp"

namespace spoke::codegen {

/// Builds each value where `builder` inserts. A size that the variant fixes is a constant.
class launch_values {
public:
  /// Sizes have `index_bits`, which they must fit.
  launch_values(const format::job& job, llvm::IRBuilderBase& builder, llvm::Value* parameters,
                unsigned index_bits = 64)
      : job_(job), builder_(builder), parameters_(parameters), index_(builder.getIntNTy(index_bits)) {}

  llvm::Value* global_size(unsigned axis) const;
  llvm::Value* local_size(unsigned axis) const;
  llvm::Value* group_count(unsigned axis) const;
  llvm::Value* dynamic_local_bytes() const;
  /// Of launch_parameters, or of a target's structure that starts with them.
  llvm::Value* member(llvm::Type* type, std::size_t offset) const;

private:
  const format::job& job_;
  llvm::IRBuilderBase& builder_;
  llvm::Value* parameters_;
  llvm::IntegerType* index_;
};

using value_builder = llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&)>;

/// Replaces each call of a position builtin with what `build` makes in front of it. Assumes constant axes.
void replace_by_axis(llvm::Module&, builtin which,
                     llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&, unsigned axis)> build);

/// Lowers `dynamic_local`, `scratch` and `workspace`.
void lower_launch_memory(kernel_module&, value_builder parameters, value_builder dynamic_local);

}  // namespace spoke::codegen
