#include "codegen/passes/fusion.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"
#include "codegen/passes/closure.hpp"
#include "codegen/passes/footprint.hpp"
#include "codegen/passes/inline.hpp"
#include "ir/assertion.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace spoke::codegen {
namespace {

using namespace llvm;

/// A longer kernel is bound by its arithmetic, and needs its registers for itself.
constexpr unsigned most_instructions = 1000;
/// The runtime compares each access with each of the other parts'.
constexpr std::size_t most_accesses = 64;

/// Null if it is none.
const char* obstacle_at(const Instruction& instruction) {
  if (instruction.isAtomic() || instruction.isVolatile()) return "has atomics";
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (!call) return nullptr;
  if (const std::optional<builtin> which = builtin_of(*call)) {
    if (*which <= builtin::group_count || *which >= builtin::native) return nullptr;
    if (*which == builtin::workspace) return "has a reduction";
    if (*which >= builtin::dynamic_local) return "uses local memory";
    return *which >= builtin::atomic32 ? "has atomics" : "has barriers, fences or sub-groups";
  }
  if (kept_callee(*call) || call->isInlineAsm()) return "calls code that is not inlined";
  const auto* hint = dyn_cast<IntrinsicInst>(call);
  const bool is_quiet = call->onlyAccessesArgMemory() || (hint && hint->isAssumeLikeIntrinsic());
  return is_quiet && !call->doesNotReturn() ? nullptr : "may print or stop";
}

const char* obstacle_in(const kernel_module& kernel) {
  if (!calls_to(*kernel.module, builtin::workspace).empty()) return "has a reduction";
  if (any_of(kernel.module->globals(), is_local_variable)) return "uses local memory";
  for (const Instruction& instruction : instructions(*kernel.entry)) {
    if (const char* found = obstacle_at(instruction)) return found;
  }
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(*kernel.entry, back_edges);
  if (!back_edges.empty()) return "has a loop";
  return kernel.entry->getInstructionCount() > most_instructions ? "is long" : nullptr;
}

/// Whether another work-item could write it, or see it written.
bool may_be_shared(const Value* pointer, const kernel_module& kernel) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return any_of(objects, [&](const Value* object) {
    const auto* variable = dyn_cast<GlobalVariable>(object);
    return !isa<AllocaInst>(object) && object != kernel.entry->getArg(0) &&
           !(variable && variable->isConstant());
  });
}

std::unique_ptr<Module> settled_part(kernel_module& whole, const format::fused_part& given,
                                     function_ref<void(kernel_module&)> settle, const std::string& name) {
  format::job job{whole.job.target, whole.job.variant, given.kernel, {}, given.bindings};
  for (const std::uint32_t unit : given.units) job.bitcode.push_back(whole.job.bitcode[unit]);
  kernel_module part(job, whole.home);
  settle(part);
  part.entry->setName(name);
  // What it says of its closure holds only while it runs.
  part.entry->setAttributes({});
  StripDebugInfo(*part.module);
  return std::move(part.module);
}

void load_repeats_once(kernel_module& kernel) {
  for (const auto& [load, field] : field_loads(kernel)) {
    for (const format::fused_part& part : kernel.job.parts) {
      const auto repeat = std::ranges::find(part.repeats, field.offset, &format::fused_part::repeat::offset);
      if (repeat == part.repeats.end() || !load->getType()->isPointerTy()) continue;
      IRBuilder<> builder(load);
      load->setOperand(
          0, builder.CreateInBoundsPtrAdd(kernel.entry->getArg(0), builder.getInt64(repeat->original)));
    }
  }
}

}  // namespace

void find_accesses(kernel_module& kernel) {
  format::access_facts& facts = kernel.facts.accesses;
  const char* const obstacle = kernel.job.parts.empty() ? obstacle_in(kernel) : "is fused";
  facts.obstacle = obstacle ? obstacle : "";
  if (obstacle) return;

  std::vector<Use*> accesses;
  for (Instruction& instruction : instructions(*kernel.entry)) {
    if (!instruction.mayReadOrWriteMemory()) continue;
    for (Use& operand : instruction.operands()) {
      const bool is_stored = isa<StoreInst>(instruction) && operand.getOperandNo() == 0;
      if (!operand->getType()->isPointerTy() || is_stored || isa<Function>(operand) ||
          !may_be_shared(operand, kernel))
        continue;
      const bool is_source = isa<MemTransferInst>(instruction) && operand.getOperandNo() == 1;
      const bool writes = instruction.mayWriteToMemory() && !is_source;
      accesses.insert(writes ? accesses.begin() + facts.writes++ : accesses.end(), &operand);
    }
  }
  if (accesses.size() > most_accesses) {
    facts.obstacle = "is long";
    return;
  }
  facts.addresses = bound_accesses(kernel, accesses);
  facts.pointers = kernel.facts.pointers;
}

void load_fused_kernel(kernel_module& kernel, function_ref<void(kernel_module&)> settle) {
  std::vector<std::string> names;
  for (const format::fused_part& part : kernel.job.parts) {
    names.push_back("part." + std::to_string(names.size()));
    std::unique_ptr<Module> module = settled_part(kernel, part, settle, names.back());
    if (!kernel.module) {
      kernel.module = std::move(module);
    } else if (Linker::linkModules(*kernel.module, std::move(module))) {
      kernel.refuse("cannot link its parts");
    }
  }

  kernel.entry = Function::Create(kernel.module->getFunction(names.front())->getFunctionType(),
                                  GlobalValue::ExternalLinkage, kernel.job.kernel.symbol, *kernel.module);
  describe_entry(kernel);
  IRBuilder<> builder(BasicBlock::Create(kernel.context, "", kernel.entry));
  std::vector<CallInst*> calls;
  for (const auto [part, name] : zip(kernel.job.parts, names)) {
    calls.push_back(builder.CreateCall(
        kernel.module->getFunction(name),
        builder.CreateInBoundsPtrAdd(kernel.entry->getArg(0), builder.getInt64(part.offset))));
  }
  builder.CreateRetVoid();
  for (CallInst* call : calls) {
    Function* part = call->getCalledFunction();
    InlineFunctionInfo unused;
    invariant(InlineFunction(*call, unused).isSuccess(), "a part of a fused kernel can be inlined");
    part->eraseFromParent();
  }
  load_repeats_once(kernel);
  kernel.run_llvm_passes("function(early-cse,simplifycfg)");
}

}  // namespace spoke::codegen
