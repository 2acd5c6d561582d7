#pragma once

#include <llvm/IR/Instruction.h>

#include <optional>

namespace spoke::codegen {

template <typename Operation>
struct integer_operation {
  Operation what;
  /// Whether it reads its operands as unsigned.
  bool is_natural = false;
};

/// What an instruction does to two whole numbers, for the models that restate a kernel's arithmetic as steps.
template <typename Operation>
std::optional<integer_operation<Operation>> integer_operation_of(const llvm::Instruction& instruction) {
  using llvm::Instruction;
  switch (instruction.getOpcode()) {
    case Instruction::Add: return {{Operation::add}};
    case Instruction::Sub: return {{Operation::subtract}};
    case Instruction::Mul: return {{Operation::multiply}};
    case Instruction::SDiv: return {{Operation::divide}};
    case Instruction::UDiv: return {{Operation::divide, true}};
    case Instruction::SRem: return {{Operation::remainder}};
    case Instruction::URem: return {{Operation::remainder, true}};
    case Instruction::Shl: return {{Operation::shift_left}};
    case Instruction::AShr: return {{Operation::shift_right}};
    case Instruction::LShr: return {{Operation::shift_right, true}};
    case Instruction::And: return {{Operation::bit_and}};
    default: return std::nullopt;
  }
}

}  // namespace spoke::codegen
