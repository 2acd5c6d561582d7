#include "codegen/passes/simplify.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/passes/hidden_parameters.hpp"
#include "codegen/passes/narrow_arithmetic.hpp"
#include "codegen/passes/unpack_pairs.hpp"
#include "codegen/passes/unroll_private_arrays.hpp"

namespace spoke::codegen {

void clean_up(kernel_module& kernel) {
  kernel.run_llvm_passes("function(lower-expect,sroa,early-cse,simplifycfg)");
  narrow_arithmetic(kernel);
  kernel.run_llvm_passes(
      "function(instcombine<no-verify-fixpoint>,"
      "lower-constant-intrinsics,simplifycfg,loop(loop-rotate,loop-unroll-full),"
      "sroa,scalarizer<load-store>,early-cse)");
  unpack_pairs(kernel);
  kernel.run_llvm_passes("function(instcombine<no-verify-fixpoint>,simplifycfg)");
  if (kept_functions(*kernel.module).empty()) return;
  kernel.run_llvm_passes("ipsccp");
  // That may have put the address of a local variable back into a function.
  pass_context(kernel);
  kernel.run_llvm_passes(
      "cgscc(function-attrs,argpromotion),deadargelim,"
      "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg),globaldce");
}

void optimise(kernel_module& kernel) {
  // Induction variables keep their width: 64 bits would halve a CPU's lanes and double a GPU's work.
  kernel.run_llvm_passes(
      "function(early-cse<memssa>,sccp,correlated-propagation,instcombine<no-verify-fixpoint>,simplifycfg,"
      "loop-mssa(licm,loop-rotate,licm,simple-loop-unswitch),loop(indvars-no-widen,loop-deletion))");
  mark_private_array_loops(kernel);
  kernel.run_llvm_passes(
      "function(loop(loop-unroll-full),sroa,scalarizer<load-store>,gvn,correlated-propagation,"
      "instcombine<no-verify-fixpoint>,dse,adce,loop-mssa(licm),simplifycfg,infer-alignment),globaldce");
}

}  // namespace spoke::codegen
