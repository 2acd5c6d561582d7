#include "plugin/simplify.hpp"

#include "ir/pass_runner.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace spoke::plugin {
namespace {

/// No pass here merges or hoists instructions, which would lose their lines, or rewrites library calls.
constexpr StringLiteral pipeline =
    "lower-constant-intrinsics,sroa,early-cse<memssa>,simplifycfg,loop(loop-rotate),sccp,instsimplify,"
    "simplifycfg,"
    "sroa,early-cse<memssa>,adce,simplifycfg";

// These bound the time that is spent on code which is truly recursive.
constexpr int max_rounds = 70;
constexpr int max_recursive_inlinings = 500;
constexpr std::size_t max_inlined_instructions = 200'000;

class simplifier {
public:
  void run(Function& function) {
    // LLVM concludes that a barrier cannot touch what a restrict parameter points to, but other work-items
    // do.
    const AttributeList attributes = function.getAttributes();
    for (Argument& parameter : function.args()) parameter.removeAttr(Attribute::NoAlias);
    for (Instruction& instruction : instructions(function)) {
      if (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction))
        instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
    }
    passes_.run(function, pipeline);
    function.setAttributes(attributes);
  }

private:
  ir::pass_runner passes_;
};

/// The calls in `function` whose targets are known and defined.
SmallVector<CallBase*> direct_calls(Function& function) {
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallBase>(&instruction);
    const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee != nullptr && !callee->isDeclaration()) calls.push_back(call);
  }
  return calls;
}

/// Such a function is never inlined here. The variables of a hierarchical kernel's group scope would become
/// values, one in each work-item, before codegen could share them.
bool holds_item_scope(const Function& function) {
  const Function* marker = function.getParent()->getFunction("__spoke_item_scope_begin");
  return marker != nullptr && any_of(marker->users(), [&](const User* call) {
           return cast<Instruction>(call)->getFunction() == &function;
         });
}

class inliner {
public:
  inliner(Function& root, function_ref<bool(const Function&)> is_plain) : root_(root), is_plain_(is_plain) {
    CallGraph graph(*root.getParent());
    for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
      if (!component.hasCycle()) continue;
      for (const CallGraphNode* node : *component) recursive_.insert(node->getFunction());
    }
  }

  /// Inlines all that is not recursive, and one level of what is. Returns whether there was anything.
  bool run_round() {
    bool changed = false;
    const auto tried_earlier = tried_;
    for (SmallVector<CallBase*> calls = direct_calls(root_); !calls.empty();) {
      CallBase* call = calls.pop_back_val();
      Function* callee = call->getCalledFunction();
      if (callee == nullptr || callee == &root_ || callee->isDeclaration() || callee->isVarArg()) continue;
      if (holds_item_scope(*callee) || callee->hasWeakAnyLinkage()) continue;
      if (callee->hasFnAttribute(Attribute::NoInline) && is_plain_(*callee)) continue;
      if (inlined_instructions_ > max_inlined_instructions) break;
      const bool is_recursive = recursive_.contains(callee);
      if (is_recursive) {
        // One level may show that the function never calls itself here, as when std::sort is given few
        // elements.
        const bool promising = !tried_earlier.contains(callee) || all_of(call->args(), IsaPred<Constant>);
        if (!promising || ++recursive_inlinings_ > max_recursive_inlinings) continue;
        tried_.insert(callee);
      }
      InlineFunctionInfo inlined;
      if (!InlineFunction(*call, inlined).isSuccess()) continue;
      changed = true;
      inlined_instructions_ += callee->getInstructionCount();
      if (!is_recursive) append_range(calls, inlined.InlinedCallSites);
    }
    return changed;
  }

private:
  Function& root_;
  function_ref<bool(const Function&)> is_plain_;
  std::size_t inlined_instructions_ = 0;
  SmallPtrSet<Function*, 8> recursive_;
  SmallPtrSet<Function*, 8> tried_;
  int recursive_inlinings_ = 0;
};

}  // namespace

void simplify_until(Function& root, function_ref<bool(const Function&)> is_plain) {
  simplifier simplify;
  SetVector<Function*> reached;
  reached.insert(&root);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    simplify.run(*reached[next]);
    for (CallBase* call : direct_calls(*reached[next])) reached.insert(call->getCalledFunction());
  }
  const auto flatten = [&](Function& function) {
    inliner calls(function, is_plain);
    for (int round = 0; round < max_rounds && !is_plain(root) && calls.run_round(); ++round) {
      // Twice, because each object that is broken into values may hold the address of the next.
      simplify.run(function);
      simplify.run(function);
    }
  };
  flatten(root);
  for (CallBase* call : direct_calls(root)) {
    if (holds_item_scope(*call->getCalledFunction())) flatten(*call->getCalledFunction());
  }
}

}  // namespace spoke::plugin
