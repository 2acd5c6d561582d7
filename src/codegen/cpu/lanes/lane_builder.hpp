// Builds the vector form of a region, and remembers what each of its scalar values has become.
#pragma once

#include "codegen/cpu/lanes/patterns.hpp"

#include <llvm/IR/IRBuilder.h>

namespace spoke::codegen::cpu {

/// A value whose pattern is certain has only `first`, one that varies has only `wide`, and one that is
/// guarded has all three. Whichever forms nobody uses are removed later.
struct lane_value {
  llvm::Value* first = nullptr;
  llvm::Value* guard = nullptr;
  llvm::Value* wide = nullptr;
};

/// `count` lanes of a vector, from `start`. Lanes past its end repeat those at its start.
llvm::Value* slice(llvm::IRBuilderBase& builder, llvm::Value* vector, unsigned start, unsigned count);
llvm::Value* join(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> slices);

class lane_builder : public llvm::IRBuilder<> {
public:
  lane_builder(const pattern_analysis& patterns, processor& cpu);

  const pattern_analysis& patterns;
  processor& cpu;
  const unsigned width;

  /// The lanes that run the code being built. Unless that code is harmless, at least one does.
  llvm::Value* mask = nullptr;

  // Each of these takes a value of the scalar region.
  void define(const llvm::Value* source, lane_value value) { values_[source] = value; }
  llvm::Value* first(llvm::Value* source);
  /// True if the pattern is certain.
  llvm::Value* guard(llvm::Value* source);
  llvm::Value* wide(llvm::Value* source);
  /// A scalar if the value is uniform, for the instructions that take either.
  llvm::Value* first_or_wide(llvm::Value* source);
  llvm::Value* lane(llvm::Value* source, llvm::Value* index);

  /// A vector, or an array if vectors cannot hold the type.
  llvm::Type* wide_type(llvm::Type* type) const;
  /// 0, `step`, 2 * `step` and so on.
  llvm::Constant* lane_numbers(llvm::Type* type, std::int64_t step = 1) const;
  llvm::Constant* all_lanes() const;
  bool is_unmasked() const { return mask == all_lanes(); }

  /// Bit `i` of the result is lane i's flag.
  llvm::Value* bits(llvm::Value* flags);
  llvm::Value* any(llvm::Value* flags) { return CreateIsNotNull(bits(flags)); }
  llvm::Value* all(llvm::Value* flags);
  /// The active lanes whose flag is set. The flags of other lanes may be poison.
  llvm::Value* active_and(llvm::Value* flags);
  /// `value` in the active lanes and `otherwise` in the rest.
  llvm::Value* where_active(llvm::Value* value, llvm::Value* otherwise);

  /// Element `i` of the result is element `sources[i]` of `values`, modulo their number.
  llvm::Value* permute(llvm::Value* values, llvm::Value* sources);

  /// Arithmetic on lane numbers must fold at once, for shuffles to find their patterns.
  llvm::Value* insert_folded(llvm::Instruction* instruction);
  /// Repeats an instruction with other operands.
  llvm::Value* copy(const llvm::Instruction& source, llvm::function_ref<llvm::Value*(llvm::Value*)> operand);
  /// The same for a lane that may be inactive, where what the instruction promises need not hold.
  llvm::Value* copy_without_promises(const llvm::Instruction& source,
                                     llvm::function_ref<llvm::Value*(llvm::Value*)> operand);

  llvm::BasicBlock* new_block(const llvm::Twine& name = "");
  llvm::AllocaInst* new_variable(llvm::Type* type);
  /// Loading an element back from the stack is quicker than taking it out of a register.
  llvm::AllocaInst* spill(llvm::Value* wide_value);
  llvm::Value* reload(llvm::AllocaInst* table, llvm::Value* index);
  void branch_expecting(llvm::Value* condition, llvm::BasicBlock* usual, llvm::BasicBlock* rare);

  /// Builds an if-else whose condition is expected to hold, and merges what the two sides return, if
  /// anything.
  llvm::Value* choose(llvm::Value* condition, llvm::function_ref<llvm::Value*()> usual,
                      llvm::function_ref<llvm::Value*()> rare);

  /// Repeats an instruction for each active lane in turn. Returns the results, if it has any.
  llvm::Value* repeat(llvm::Instruction& source);
  /// The same as a loop even if all lanes are active, for code that is rarely run.
  llvm::Value* repeat_in_loop(llvm::Instruction& source);

private:
  llvm::Value* repeat_unrolled(const llvm::Instruction& source);
  llvm::Value* element_address(llvm::AllocaInst* table, llvm::Value* index);
  llvm::Value* extract(llvm::Value* wide_value, llvm::Value* index);

  llvm::DenseMap<const llvm::Value*, lane_value> values_;
};

}  // namespace spoke::codegen::cpu
