#include "codegen/passes/opportunities.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"
#include "codegen/passes/atomics.hpp"
#include "codegen/passes/closure.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>

namespace spoke::codegen {
namespace {

/// What an integer decides, directly or through arithmetic.
struct influence {
  bool addresses = false;
  /// Branches and divisions, which constants remove or make much cheaper.
  bool control = false;
};

influence influence_of(llvm::Value* start) {
  influence found;
  llvm::SmallSetVector<llvm::Value*, 16> reached;
  reached.insert(start);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const llvm::Use& use : reached[next]->uses()) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      found.addresses |= llvm::isa<llvm::GetElementPtrInst, llvm::MemIntrinsic>(user);
      found.control |= user->isTerminator() || (user->isIntDivRem() && use.getOperandNo() == 1);
      if (user->getType()->isIntegerTy() && !user->mayReadOrWriteMemory()) reached.insert(user);
    }
  }
  return found;
}

void sort_without_repeats(std::vector<format::closure_field>& fields) {
  std::ranges::sort(fields, {},
                    [](format::closure_field field) { return std::pair(field.offset, field.bytes); });
  fields.erase(std::ranges::unique(fields).begin(), fields.end());
}

}  // namespace

void find_opportunities(kernel_module& kernel) {
  format::kernel_facts& facts = kernel.facts;
  for (const auto& [load, field] : field_loads(kernel)) {
    if (load->getType()->isPointerTy()) {
      facts.pointers.push_back(field);
    } else if (const influence found = influence_of(load); found.addresses || found.control) {
      facts.useful_values.push_back(field);
    }
  }
  sort_without_repeats(facts.pointers);
  sort_without_repeats(facts.useful_values);

  // A GPU's code for a loop depends on how full the launch leaves it.
  facts.useful_global_size = kernel.job.target.multiprocessors != 0 && has_back_edge(*kernel.entry);
  // The global size bounds the ids, which settles tests on them and shows that indices fit in 32 bits.
  for (const builtin which :
       {builtin::global_size, builtin::group_count, builtin::global_id, builtin::group_id}) {
    for (llvm::CallInst* call : calls_to(*kernel.module, which)) {
      const influence found = influence_of(call);
      const bool is_size = which == builtin::global_size || which == builtin::group_count;
      const bool is_row = constant_argument<unsigned>(*call, 0) != 0U;
      facts.useful_global_size |= found.control || (found.addresses && (is_size || is_row));
    }
  }
}

void find_loops(kernel_module& kernel) {
  const auto hides_a_loop = [](const llvm::Instruction& instruction) {
    const auto* transfer = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
    return transfer && !llvm::isa<llvm::Constant>(transfer->getLength());
  };
  kernel.facts.has_loops = has_back_edge(*kernel.entry) || !kept_functions(*kernel.module).empty() ||
                           llvm::any_of(llvm::instructions(*kernel.entry), hides_a_loop);

  // After a fence, even a plain load is made afresh.
  const auto may_hear = [](const llvm::Instruction& instruction) {
    return listens(instruction) || llvm::isa<llvm::FenceInst>(instruction) ||
           builtin_of(instruction) == builtin::fence;
  };
  kernel.facts.may_wait = llvm::any_of(
      llvm::instructions(*kernel.entry),
      [](const llvm::Instruction& instruction) { return kept_callee(instruction) && listens(instruction); });
  for (auto component = llvm::scc_begin(kernel.entry); !component.isAtEnd(); ++component) {
    if (!component.hasCycle()) continue;
    for (const llvm::BasicBlock* block : *component) kernel.facts.may_wait |= llvm::any_of(*block, may_hear);
  }
}

}  // namespace spoke::codegen
