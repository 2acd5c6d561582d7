#include "codegen/cpu/compile.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/cpu/barriers/barriers.hpp"
#include "codegen/cpu/emission/pieces.hpp"
#include "codegen/cpu/emission/walk.hpp"
#include "codegen/cpu/emission/wide_masks.hpp"
#include "codegen/cpu/maths/shared_maths.hpp"
#include "codegen/cpu/maths/vector_maths.hpp"
#include "codegen/cpu/planning/access_plan.hpp"
#include "codegen/cpu/planning/streaming.hpp"
#include "codegen/cpu/scalar/atomic_cache.hpp"
#include "codegen/cpu/scalar/prepare.hpp"
#include "codegen/cpu/scalar/source_lines.hpp"
#include "codegen/cpu/scalar/turns.hpp"
#include "codegen/host/scalar_builtins.hpp"
#include "codegen/host/shared_object.hpp"
#include "codegen/passes/floating_point.hpp"
#include "codegen/passes/simplify.hpp"
#include "codegen/passes/stack_guard.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace spoke::codegen {
namespace cpu {
namespace {

using namespace llvm;

/// A pointer may lead into the closure, which may have any alignment. Only wider accesses would mind.
void forget_wide_alignments(Function& function) {
  constexpr Align word = Align::Constant<8>();
  for (Instruction& instruction : instructions(function)) {
    if (auto* load = dyn_cast<LoadInst>(&instruction); load && !load->isAtomic())
      load->setAlignment(std::min(load->getAlign(), word));
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction))
      copy->setSourceAlignment(std::min(copy->getSourceAlign().valueOrOne(), word));
  }
}

void lower_function(kernel_module& kernel, Function& function, processor& cpu) {
  cpu.claim(function);
  host::lower_atomics(function);
  expand_copies(function);
  cpu.run(function, "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg");
  drop_hints(function);
  mark_unshared_atomics(function);
  if (is_kept(function)) forget_wide_alignments(function);
  for (const AllocaInst* variable : variables_of(function)) {
    if (!variable->isStaticAlloca())
      kernel.refuse("an array's size must be a compile-time constant", variable);
  }
}

void lower_builtins(kernel_module& kernel, const item_space& space, processor& cpu) {
  kernel.module->setTargetTriple(cpu.machine().getTargetTriple());
  kernel.module->setDataLayout(cpu.machine().createDataLayout());
  lower_positions(kernel, space);
  for_each(*kernel.module, drop_hints);
  // The width of a sub-group is a constant only now.
  if (space.sees_sub_groups) optimise(kernel);
  share_maths(*kernel.module);
  for (Function* function : defined_functions(*kernel.module)) lower_function(kernel, *function, cpu);
  mark_streamable_stores(*kernel.entry, cpu.loops(*kernel.entry));
  if (const unsigned count = mark_deferrable_atomics(*kernel.entry, cpu)) {
    kernel.report(
        formatv("each thread combines the updates of {0} atomic operation{1}", count, count == 1 ? "" : "s"));
  }
}

void prepare_region(Function& body, std::vector<Function*>& turns, processor& cpu) {
  hoist_indices(body);
  make_structured(body, cpu);
  if (const std::vector<Function*> added = make_lanes_take_turns(body, cpu); !added.empty()) {
    append_range(turns, added);
    make_structured(body, cpu);
  }
  if (unroll_row_loops(body, cpu)) {
    drop_hints(body);
    make_structured(body, cpu);
  }
  spread_variables(body, argument(body, parameter::vector_lane), argument(body, parameter::vector_width));
}

void report(kernel_module& kernel, ArrayRef<region_plan> plans) {
  for (const auto& [number, plan] : enumerate(plans)) {
    const std::string prefix =
        plans.size() == 1 ? "" : formatv("region {0} of {1}: ", number + 1, plans.size()).str();
    kernel.report(prefix + plan.description);
  }
}

void absorb(Function& part, processor& cpu) {
  for (User* call : to_vector(part.users())) {
    InlineFunctionInfo unused;
    InlineFunction(*cast<CallBase>(call), unused);
  }
  cpu.forget(part);
  part.eraseFromParent();
}

/// One work-item may have vectors of its own to offer, in its loops or side by side.
std::string passes_for_scalar_code(ArrayRef<region_plan> plans, processor& cpu) {
  const auto is_scalar = [](const region_plan& plan) { return !plan.fast && !plan.general; };
  const auto has_scalar_loops = [&](const region_plan& plan) {
    return is_scalar(plan) && !cpu.loops(*plan.source.body).empty();
  };
  if (none_of(plans, is_scalar)) return "";
  std::string passes = ",loop(indvars)";
  if (any_of(plans, has_scalar_loops))
    passes += ",loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg";
  passes += ",slp-vectorizer";
  // Loops over vectors are interleaved already.
  if (all_of(plans, has_scalar_loops)) passes += ",loop-unroll<O2;no-runtime>,loop-mssa(licm)";
  return passes + ",instcombine<no-verify-fixpoint>";
}

void lower_atomics(Function& walk, const item_space& space) {
  for_each(*walk.getParent(), lower_unshared_atomics);
  IRBuilder<> start(&walk.getEntryBlock().front());
  defer_atomics(start, work_items_of(start, walk, space));
}

/// The walk, and all that it calls.
std::vector<Function*> inner_functions(kernel_module& kernel) {
  std::vector<Function*> found = defined_functions(*kernel.module);
  std::erase_if(found, [](const Function* function) { return !function->hasLocalLinkage(); });
  return found;
}

void give_lines_their_scopes(kernel_module& kernel) {
  if (kernel.module->debug_compile_units().empty()) return;
  for (Function* function : inner_functions(kernel)) {
    function->setSubprogram(keep_user_lines(
        *function, function == kernel.entry ? kernel.mention_name() : demangle(function->getName())));
  }
}

void tidy(Function& function, const std::string& scalar_passes, processor& cpu) {
  cpu.run(function,
          "sroa,early-cse,adce,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),early-cse<memssa>,"
          "simplifycfg" +
              scalar_passes);
  // Only now, so that a call that a loop need not repeat has been moved out of it whole.
  if (lower_scalar_maths(function, cpu)) cpu.run(function, "early-cse,simplifycfg");
  if (!cpu.has_mask_registers()) {
    widen_masks(function, cpu);
    cpu.run(function, "adce");
  }
}

}  // namespace
}  // namespace cpu

void settle_for_cpu(kernel_module& kernel) {
  const cpu::processor processor(kernel.job);
  // Halves are computed as floats, which rounds a fused operation twice.
  settle_floating_point(kernel, {.fuses = processor.fuses(), .fuses_halves = false, .orders_zeros = false});
  for (llvm::Function* function : defined_functions(*kernel.module)) {
    host::lower_maths(*function, [&](llvm::IRBuilderBase& builder, llvm::StringRef name, auto arguments) {
      return cpu::call_maths(builder, processor, name, arguments);
    });
  }
}

format::kernel_binary compile_for_cpu(kernel_module& kernel) {
  using namespace cpu;
  processor cpu(kernel.job);
  // A variant keeps the sub-groups of the ahead-of-time code that it replaces.
  item_space space(kernel, cpu.arithmetic_bits() / 32);
  kernel.facts.sub_group_width = space.sub_group_width;
  for (llvm::Function* function : defined_functions(*kernel.module)) keep_user_lines(*function, "");
  kernel.step("lower-builtins", [&](kernel_module&) { lower_builtins(kernel, space, cpu); });

  split_kernel split;
  std::vector<llvm::Function*> turns;
  kernel.step("regions", [&](kernel_module&) {
    split = split_at_barriers(*kernel.entry, space, cpu);
    if (split.breadth_first_loops != 0) kernel.report("the work-group goes through strided loops together");
    lower_address_spaces(kernel, space, split.context_bytes_per_slot);
    for (const region& each : split.regions) prepare_region(*each.body, turns, cpu);
    if (!turns.empty()) kernel.report("the lanes take turns where a loop may wait on an atomic");
  });
  // The runtime gives room for at least 64 work-items, and knows nothing of the padding.
  kernel.facts.cpu.context_bytes_per_item =
      llvm::divideCeil(split.context_bytes_per_slot * (64 + context_padding), 64);

  std::string scalar_passes;
  kernel.step("vectorise", [&](kernel_module&) {
    const std::vector<region_plan> plans = plan_regions(split.regions, space, cpu);
    report(kernel, plans);
    if (space.tile_width != 0)
      kernel.report("walks its range in tiles, because neighbouring rows share data");
    kernel.entry = emit_walk(kernel, space, plans, split.state_bytes, cpu);
    scalar_passes = passes_for_scalar_code(plans, cpu);
    for (const region& each : split.regions) absorb(*each.body, cpu);
    for (const region_plan& plan : plans) {
      if (plan.in_step) absorb(plan.in_step->region, cpu);
    }
    for (llvm::Function* turn : turns) absorb(*turn, cpu);
    lower_atomics(*kernel.entry, space);
    // Scalar functions that only vectors called are not needed.
    for (llvm::Function* function : kept_functions(*kernel.module)) cpu.forget(*function);
    kernel.run_llvm_passes("globaldce");
    give_lines_their_scopes(kernel);
  });
  kernel.step("pieces", [&](kernel_module&) {
    for (llvm::Function* function : inner_functions(kernel)) cut_into_pieces(*function, cpu);
  });
  kernel.step("tidy", [&](kernel_module&) {
    for (llvm::Function* function : inner_functions(kernel)) tidy(*function, scalar_passes, cpu);
  });
  kernel.step("stack-guard", [](kernel_module& kernel) { guard_stack(kernel, host_stack_factor); });

  std::string code;
  kernel.step("emit",
              [&](kernel_module&) { code = host::emit_shared_object(*kernel.module, cpu.machine()); });
  kernel.facts.cpu.frame_bytes = host::frame_bytes_of(code) + kernel.facts.recursion_bytes;
  return {std::move(code), kernel.facts};
}

}  // namespace spoke::codegen
