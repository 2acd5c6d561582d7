// A copy of the kernel on its way to being the coarse entry: whether it can be one, and whether that would
// pay.
#pragma once

#include <llvm/IR/Instruction.h>

namespace spoke::codegen::ptx {

// Limits on the instructions that each work-item adds, beyond which registers run short.
inline constexpr std::size_t most_instructions_for_eight = 100;
inline constexpr std::size_t most_instructions_for_four = 250;
inline constexpr std::size_t most_instructions_for_two = 400;

class candidate {
public:
  /// `item` is the number of the thread's work-item. If they could spoil what they share by running one after
  /// another, `may_restart` must be false.
  explicit candidate(llvm::Instruction& item, bool may_restart = true);

  /// The instructions that each work-item adds. Few values outlive a collective, so it starts the count
  /// again.
  std::size_t size_per_item() const;

  /// Whether a good part of what the work-items read from local memory is the same for them all.
  bool shares_a_tile() const;

  /// Why it would be wrong or would not pay, or null.
  const char* obstacle() const;

  /// Moves each part where work-items may go different ways into a function, which they call in turn.
  bool set_divergence_aside();

private:
  llvm::BasicBlock* first_divergent_block() const;
  bool set_aside(llvm::BasicBlock* block);

  llvm::Instruction& item_;
  const bool may_restart_;
  llvm::Function& function_;
  const bool is_collective_;
};

}  // namespace spoke::codegen::ptx
