#include "codegen/passes/work.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"
#include "codegen/core/user_line.hpp"
#include "codegen/passes/floating_point.hpp"
#include "codegen/passes/work_steps.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Path.h>

namespace spoke::codegen {
namespace {

using namespace llvm;

/// About what the polynomial and the reduction of `exp` or `sin` take.
constexpr unsigned library_function_operations = 20;

std::string line_of(const Instruction& instruction) {
  const DILocation* line = user_line(instruction.getDebugLoc());
  return line ? (sys::path::filename(line->getFilename()) + ":" + Twine(line->getLine())).str() : "";
}

unsigned operations_in(const Instruction& instruction) {
  if (!instruction.getType()->isFloatingPointTy()) return 0;
  if (isa<BinaryOperator>(instruction) || builtin_of(instruction) >= builtin::native) return 1;
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) {
    const Intrinsic::ID which = intrinsic->getIntrinsicID();
    if (which == Intrinsic::fma || which == Intrinsic::fmuladd) return 2;
    if (which == Intrinsic::sqrt) return 1;
  }
  return library_function_of(instruction).empty() ? 0 : library_function_operations;
}

class modeller {
public:
  format::work_model model;

  explicit modeller(kernel_module& kernel) : kernel_(kernel), steps_(kernel, model.steps) {
    for (BasicBlock* block : steps_.blocks()) add_arithmetic(*block);
    for (BasicBlock* block : steps_.blocks()) {
      for (Instruction& instruction : *block) add_accesses(instruction);
    }
  }

private:
  void add_arithmetic(BasicBlock& block) {
    // Loops that exchange values between work-items finish a reduction, and are not the kernel's work.
    const auto exchanges = [](const Instruction& one) {
      return builtin_of(one) == builtin::shuffle32 || builtin_of(one) == builtin::shuffle64;
    };
    if (any_of(block, exchanges)) return;
    std::map<std::string, format::arithmetic_work> by_line;
    for (const Instruction& instruction : block) {
      model.has_calls |= kept_callee(instruction) != nullptr;
      if (const unsigned count = operations_in(instruction)) {
        format::arithmetic_work& sum = by_line[line_of(instruction)];
        (instruction.getType()->isDoubleTy() ? sum.doubles : sum.singles) += count;
      }
    }
    for (const auto& [line, sum] : by_line)
      model.arithmetic.emplace_back(steps_.frequency_of(block), sum.singles, sum.doubles, line);
  }

  void add_accesses(Instruction& access) {
    const auto size_of = [&](Type* type) {
      return steps_.constant(kernel_.module->getDataLayout().getTypeStoreSize(type));
    };
    const std::optional<builtin> which = builtin_of(access);
    if (Value* pointer = getLoadStorePointerOperand(&access)) {
      add(access, pointer, size_of(getLoadStoreType(&access)), isa<StoreInst>(access));
    } else if (auto* bulk = dyn_cast<MemIntrinsic>(&access)) {
      add(access, bulk->getRawDest(), steps_.of(bulk->getLength()), true);
      if (auto* copy = dyn_cast<MemTransferInst>(bulk))
        add(access, copy->getRawSource(), steps_.of(bulk->getLength()), false);
    } else if (which >= builtin::atomic32 && which <= builtin::compare_exchange64) {
      const bool is_plain = which <= builtin::atomic64;
      const auto is = [&](atomic_op op) {
        return is_plain && operation_of<atomic_op>(cast<CallInst>(access)) == op;
      };
      Value* const object = access.getOperand(is_plain ? 1 : 0);
      if (!is(atomic_op::store)) add(access, object, size_of(access.getType()), false);
      if (!is(atomic_op::load)) add(access, object, size_of(access.getType()), true);
    }
  }

  void add(Instruction& access, Value* pointer, std::uint32_t bytes, bool writes) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    // Private and local memory, constants and the closure are no load on the device's memory.
    erase_if(objects, [](const Value* object) { return !isa<LoadInst, IntToPtrInst>(object); });
    if (objects.empty()) return;
    model.accesses.emplace_back(steps_.frequency_of(*access.getParent()), steps_.of(pointer),
                                steps_.of(const_cast<Value*>(objects.front())), bytes, writes,
                                line_of(access));
  }

  kernel_module& kernel_;
  work_steps steps_;
};

}  // namespace

format::work_model model_work(kernel_module& kernel) { return std::move(modeller(kernel).model); }

}  // namespace spoke::codegen
