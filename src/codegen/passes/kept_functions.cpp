#include "codegen/passes/kept_functions.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/targets.hpp"
#include "ir/inline_ptx.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spoke::codegen {
namespace {

using namespace llvm;

// In instructions before any optimisation, of which about a quarter remain.
constexpr double smallest_kept = 600;
constexpr double most_added_by_copies = 60'000;
/// What a call of a kept function counts for, so that its callers do not multiply it without end.
constexpr double call_size = 100;

Function* defined_callee(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

/// Targets give these their meaning in the entry, and nowhere else.
bool belongs_in_entry(const Instruction& instruction) {
  using enum builtin;
  if (const std::optional<builtin> which = builtin_of(instruction)) {
    return is_contained({group_barrier, sub_group_barrier, segment_barrier, shuffle32, shuffle64,
                         segment_shuffle, ballot64, address_space},
                        *which);
  }
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && is_contained<StringRef>(
                     {"__spoke_group_variable", "__spoke_item_scope_begin", "__spoke_keep_private"},
                     call->getCalledOperand()->getName());
}

/// What is safe and quick to do with these depends on where they point and on the loops around them.
bool synchronises(const Instruction& instruction) {
  using enum builtin;
  const std::optional<builtin> which = builtin_of(instruction);
  return instruction.isAtomic() || ir::assembly_of(instruction) || instruction.isVolatile() ||
         (which && is_contained({fence, atomic32, atomic64, compare_exchange32, compare_exchange64}, *which));
}

bool is_number(const Type* type) {
  return type->isFloatTy() || type->isDoubleTy() || type->isIntegerTy(32) || type->isIntegerTy(64);
}

bool is_more_than_arithmetic(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call && !isa<IntrinsicInst>(call) && !defined_callee(*call) && !call->getType()->isFloatingPointTy())
    return true;
  return isa<IntToPtrInst>(instruction) || (call && call->doesNotReturn()) ||
         any_of(instruction.operand_values(), IsaPred<GlobalVariable, ConstantExpr>);
}

struct usage {
  /// In the order of a walk that lists callees first.
  unsigned position = 0;
  /// If everything were inlined.
  double copies = 0;
  /// With all that is inlined into it.
  double size = 0;
};

class chooser {
public:
  explicit chooser(kernel_module& kernel)
      : kernel_(kernel), ability_(traits_of(kernel.job.target.kind).keeps) {
    CallGraph graph(*kernel.module);
    for (const CallGraphNode* node : post_order(graph[kernel.entry])) {
      Function* function = node->getFunction();
      if (!function || function->isDeclaration()) continue;
      usages_[function].position = callees_first_.size();
      callees_first_.push_back(function);
    }
  }

  function_set choose() && {
    const function_set tied = functions_reaching(*kernel_.module, belongs_in_entry);
    count_copies(tied);
    // At group scope, each store of a hierarchical kernel is run by one work-item for all.
    if (ability_ == kept_calls::recursive || !calls_to(*kernel_.module, "__spoke_group_scope").empty())
      return std::move(kept_);

    const function_set unfit = functions_reaching(*kernel_.module, [&](const Instruction& instruction) {
      return synchronises(instruction) ||
             (ability_ == kept_calls::arithmetic && is_more_than_arithmetic(instruction));
    });
    for (Function* function : drop_end(callees_first_)) {
      measure(*function);
      if (!tied.contains(function) && !unfit.contains(function) && can_pass_arguments(*function) &&
          pays(*function))
        kept_.insert(function);
    }
    return std::move(kept_);
  }

private:
  void count_copies(const function_set& tied) {
    usages_[kernel_.entry].copies = 1;
    for (Function* caller : reverse(callees_first_)) {
      const usage outer = usages_[caller];
      for (const Instruction& instruction : instructions(*caller)) {
        Function* callee = defined_callee(instruction);
        if (!callee) continue;
        if (usages_[callee].position < outer.position) {
          usages_[callee].copies += outer.copies;
        } else {
          keep_recursive(*callee, instruction, tied.contains(callee));
        }
      }
    }
  }

  void keep_recursive(Function& function, const Instruction& call, bool is_tied) {
    const std::string what = "it may call " + demangle(function.getName()) + " recursively, ";
    if (ability_ == kept_calls::arithmetic)
      kernel_.refuse(what + "which SPIR-V does not allow; use a loop, with an explicit stack if it needs one",
                     &call);
    if (is_tied)
      kernel_.refuse(
          what + "and a recursive function cannot use a barrier or another group function; use a loop",
          &call);
    function.addFnAttr(recursive_attribute);
    kept_.insert(&function);
  }

  void measure(Function& function) {
    double size = 0;
    for (const Instruction& instruction : instructions(function)) {
      Function* callee = defined_callee(instruction);
      size += !callee ? 1 : kept_.contains(callee) ? call_size : usages_[callee].size;
    }
    usages_[&function].size = size;
  }

  bool can_pass_arguments(const Function& function) const {
    return !function.isVarArg() &&
           (ability_ == kept_calls::any || all_of(function.getFunctionType()->subtypes(), is_number));
  }

  bool pays(Function& function) {
    const usage& use = usages_[&function];
    return function.hasFnAttribute(Attribute::NoInline) ||
           (function.hasNUsesOrMore(2) && use.size > smallest_kept &&
            use.size * (use.copies - 1) > most_added_by_copies);
  }

  kernel_module& kernel_;
  const kept_calls ability_;
  std::vector<Function*> callees_first_;
  DenseMap<Function*, usage> usages_;
  function_set kept_;
};

}  // namespace

function_set choose_kept_functions(kernel_module& kernel) { return chooser(kernel).choose(); }

}  // namespace spoke::codegen
