#include "codegen/cpu/compile.hpp"

#include "codegen/cpu/barriers/barriers.hpp"
#include "codegen/cpu/emission/walk.hpp"
#include "codegen/cpu/emission/wide_masks.hpp"
#include "codegen/cpu/maths/vector_maths.hpp"
#include "codegen/cpu/planning/access_plan.hpp"
#include "codegen/cpu/scalar/atomic_cache.hpp"
#include "codegen/cpu/scalar/prepare.hpp"
#include "codegen/cpu/scalar/source_lines.hpp"
#include "codegen/cpu/scalar/turns.hpp"
#include "codegen/host/scalar_builtins.hpp"
#include "codegen/host/shared_object.hpp"
#include "codegen/passes/floating_point.hpp"
#include "codegen/passes/simplify.hpp"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace spoke::codegen {
namespace cpu {
namespace {

using namespace llvm;

void lower_builtins(kernel_module& kernel, const item_space& space, processor& cpu) {
  kernel.module->setTargetTriple(cpu.machine().getTargetTriple());
  kernel.module->setDataLayout(cpu.machine().createDataLayout());
  lower_positions(kernel, space);
  Function& body = *kernel.entry;
  cpu.claim(body);
  drop_hints(body);
  // The width of a sub-group is a constant only now.
  if (space.sees_sub_groups) optimise(kernel);
  host::lower_atomics(body);
  expand_copies(body);
  cpu.run(body, "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg");
  drop_hints(body);
  mark_unshared_atomics(body);
  if (const unsigned count = mark_deferrable_atomics(body, cpu)) {
    kernel.report(
        formatv("each thread combines the updates of {0} atomic operation{1}", count, count == 1 ? "" : "s"));
  }
  for (const AllocaInst* variable : variables_of(body)) {
    if (!variable->isStaticAlloca())
      kernel.refuse("an array's size must be a compile-time constant", variable);
  }
}

/// After this no pass of LLVM's may see the region, whose variables have grown behind their types' backs.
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
  for (AllocaInst* variable : variables_of(body)) {
    IRBuilder<> builder(variable->getNextNode());
    spread_variable(builder, *variable, variable, argument(body, parameter::vector_lane),
                    argument(body, parameter::vector_width));
  }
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
  lower_unshared_atomics(walk);
  IRBuilder<> start(&walk.getEntryBlock().front());
  defer_atomics(start, work_items_of(start, walk, space));
}

void tidy(Function& walk, const std::string& scalar_passes, processor& cpu) {
  cpu.run(walk,
          "sroa,early-cse,adce,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),early-cse<memssa>,"
          "simplifycfg" +
              scalar_passes);
  // Only now, so that a call that a loop need not repeat has been moved out of it whole.
  if (lower_scalar_maths(walk, cpu)) cpu.run(walk, "early-cse,simplifycfg");
  if (!cpu.has_mask_registers()) {
    widen_masks(walk, cpu);
    cpu.run(walk, "adce");
  }
}

}  // namespace
}  // namespace cpu

void settle_for_cpu(kernel_module& kernel) {
  const cpu::processor processor(kernel.job);
  // Halves are computed as floats, which rounds a fused operation twice.
  settle_floating_point(kernel, {.fuses = processor.fuses(), .fuses_halves = false, .orders_zeros = false});
  host::lower_maths(*kernel.entry, [&](llvm::IRBuilderBase& builder, llvm::StringRef name, auto arguments) {
    return cpu::call_maths(builder, processor, name, arguments);
  });
}

format::kernel_binary compile_for_cpu(kernel_module& kernel) {
  using namespace cpu;
  processor cpu(kernel.job);
  // A variant keeps the sub-groups of the ahead-of-time code that it replaces.
  item_space space(kernel, cpu.arithmetic_bits() / 32);
  kernel.facts.sub_group_width = space.sub_group_width;
  llvm::DISubprogram* const lines = keep_user_lines(*kernel.entry, kernel.job.kernel.name);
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
    for (llvm::Function* turn : turns) absorb(*turn, cpu);
    lower_atomics(*kernel.entry, space);
    kernel.entry->setSubprogram(lines);
  });
  kernel.step("tidy", [&](kernel_module&) { tidy(*kernel.entry, scalar_passes, cpu); });

  std::string code;
  kernel.step("emit",
              [&](kernel_module&) { code = host::emit_shared_object(*kernel.module, cpu.machine()); });
  kernel.facts.cpu.frame_bytes = host::frame_bytes_of(code);
  return {std::move(code), kernel.facts};
}

}  // namespace spoke::codegen
