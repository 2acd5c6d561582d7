// Integer and pointer arithmetic that keeps a constant step from lane to lane, and so is done only once.
#pragma once

#include <cstdint>
#include <optional>

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace spoke::codegen::cpu {

class lane_builder;
class pattern_analysis;

struct stride_rule {
  std::int64_t stride = 0;
  /// Whether the instruction can break the pattern of its operands.
  bool needs_guard = false;
};

/// The stride of the instruction's result, given those of its operands.
std::optional<stride_rule> find_stride(const llvm::Instruction& instruction,
                                       const pattern_analysis& patterns);

struct first_lane {
  llvm::Value* value = nullptr;
  /// The instruction's own guard, without those of its operands. Null if it needs none.
  llvm::Value* guard = nullptr;
};

/// For an instruction that has a stride. Lane 0 need not be active: the value is what the pattern gives it.
first_lane emit_first_lane(lane_builder& lanes, llvm::Instruction& instruction);

/// For a division whose dividend counts up from lane to lane: how many lanes share lane 0's quotient, at
/// least.
llvm::Value* lanes_before_step(lane_builder& lanes, const llvm::Instruction& division);

}  // namespace spoke::codegen::cpu
