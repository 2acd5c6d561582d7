#include "codegen/ptx/compile.hpp"

#include "codegen/core/target_machine.hpp"
#include "codegen/passes/loop_entries.hpp"
#include "codegen/passes/stack_guard.hpp"
#include "codegen/ptx/assembler_faults.hpp"
#include "codegen/ptx/c_library.hpp"
#include "codegen/ptx/coarsen.hpp"
#include "codegen/ptx/combine_atomics.hpp"
#include "codegen/ptx/constants.hpp"
#include "codegen/ptx/copies.hpp"
#include "codegen/ptx/early_start.hpp"
#include "codegen/ptx/kernel_function.hpp"
#include "codegen/ptx/load_ahead.hpp"
#include "codegen/ptx/machine.hpp"
#include "codegen/ptx/maths.hpp"
#include "codegen/ptx/parted_rows.hpp"
#include "codegen/ptx/private_arrays.hpp"
#include "codegen/ptx/quick_division.hpp"
#include "codegen/ptx/switches.hpp"
#include "codegen/ptx/synchronisation.hpp"
#include "codegen/ptx/unroll.hpp"
#include "codegen/ptx/warp_order.hpp"

namespace spoke::codegen {

void settle_for_ptx(kernel_module& kernel) { ptx::settle_maths(kernel); }

format::kernel_binary compile_for_ptx(kernel_module& kernel) {
  const auto machine = ptx::create_machine(kernel.job.target);
  kernel.step("retarget", [&](kernel_module&) { ptx::retarget(kernel, *machine); });
  kernel.step("copies", ptx::expand_short_copies);
  const bool rows_part = ptx::rows_may_part(kernel);
  kernel.step("collectives", ptx::lower_collectives);
  if (rows_part) kernel.step("parted-rows", ptx::meet_in_program_order);
  kernel.step("kernel-function", ptx::make_kernel_function);
  // Before the maths library, whose branches would part the work-items.
  kernel.step("coarsen", ptx::coarsen);
  kernel.step("rejoin", "always-inline,globaldce,function(sroa)");
  kernel.step("ptx-atomics", ptx::lower_atomics);
  kernel.step("address-spaces", "function(infer-address-spaces)", machine.get());
  kernel.step("c-library", ptx::lower_c_library);
  kernel.step("maths", ptx::lower_maths);
  kernel.step("progress", ptx::assume_progress);
  // This is LLVM's usual pipeline, up to where it would vectorise and unroll for a CPU.
  kernel.step("ptx-optimise", "thinlto-pre-link<O3>", machine.get());
  kernel.step("unroll", [&](kernel_module&) { ptx::unroll_loops(kernel, *machine); });
  // LLVM's unroller obeys users' pragmas, and takes the short loops that hold barriers.
  kernel.step(
      "ptx-finish",
      "function(loop-unroll<O3;no-runtime;no-partial>,sroa,early-cse<memssa>,slp-vectorizer,"
      "instcombine<no-verify-fixpoint>,loop-mssa(licm),infer-alignment,div-rem-pairs,simplifycfg),globaldce",
      machine.get());
  kernel.step("switches", ptx::part_early_cases);
  kernel.step("load-ahead", ptx::load_ahead);
  kernel.step("quick-division", ptx::quicken_divisions);
  kernel.step("private-atomics", ptx::drop_private_atomics);
  kernel.step("private-arrays", ptx::move_arrays_to_shared_memory);
  kernel.step("combine-atomics", ptx::combine_atomics);
  kernel.step("conversions", ptx::split_wide_conversions);
  kernel.step("warp-order", ptx::keep_warp_order);
  kernel.step("stack-guard", [](kernel_module& kernel) {
    guard_stack(kernel, 1);
    ptx::lower_c_library(kernel);
  });
  kernel.step("closure-copy", ptx::allow_copy_of_closure);
  ptx::refuse_circular_constants(kernel);
  // ptxas 13.0 lets a warp's threads leave such a cycle apart, and then takes one of them at a barrier for
  // all.
  if (llvm::any_of(*kernel.module, has_cycle_with_several_entries))
    kernel.step("loop-entries", join_loop_entries);
  // Copying a loop's header into the blocks before it would make such a cycle again.
  set_llvm_option("disable-early-taildup", "true");

  // LLVM would otherwise convert between floating point and wider integers by calling a library.
  set_llvm_option("expand-fp-convert-bits", "64");
  // It takes the distance between two narrow indices for that between their addresses, even if one wraps.
  set_llvm_option("opt-disable", "slsr");
  std::string code;
  kernel.step("emit", [&](kernel_module&) {
    code = emit(*kernel.module, *machine, llvm::CodeGenFileType::AssemblyFile);
  });
  kernel.facts.ptx.starts_early = ptx::can_start_early(*machine, code);
  if (kernel.facts.ptx.starts_early) code = ptx::wait_for_earlier_kernel(std::move(code));
  return {ptx::avoid_assembler_faults(code), kernel.facts};
}

}  // namespace spoke::codegen
