// The PTX target's part of the pipeline.
#include "codegen/ptx/c_library.hpp"
#include "codegen/ptx/coarsen.hpp"
#include "codegen/ptx/kernel_function.hpp"
#include "codegen/ptx/machine.hpp"
#include "codegen/ptx/maths.hpp"
#include "codegen/ptx/synchronisation.hpp"
#include "codegen/ptx/unroll.hpp"
#include "codegen/target_machine.hpp"
#include "codegen/targets.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

namespace spoke::codegen {
namespace {

/// LLVM stores the low bits of a register with a narrow `st`. If a floating-point instruction wrote that
/// register, ptxas 13.0 stores its value converted to an integer instead. An explicit `cvt` costs nothing.
std::string truncate_before_stores(llvm::StringRef ptx) {
  const llvm::Regex store(R"(^(st\..*b(8|16|32)[[:space:]]+\[.*\], )(%(rs|r|rd)[0-9]+);$)");
  std::string result;
  for (const llvm::StringRef line : llvm::split(ptx, '\n')) {
    llvm::SmallVector<llvm::StringRef> parts;
    const bool is_store = line.ltrim().starts_with("st.") && store.match(line.ltrim(), &parts);
    const llvm::StringRef register_bits = !is_store          ? ""
                                          : parts[4] == "rs" ? "16"
                                          : parts[4] == "r"  ? "32"
                                                             : "64";
    if (is_store && parts[2] != register_bits) {
      result += llvm::formatv("\t{{ .reg .b{0} low; cvt.u{1}.u{2} low, {3}; {4}low; }\n",
                              parts[2] == "32" ? 32 : 16, parts[2], register_bits, parts[3], parts[1]);
    } else {
      result += (line + "\n").str();
    }
  }
  return result;
}

}  // namespace

format::kernel_binary compile_for_ptx(kernel_module& kernel) {
  const auto machine = ptx::create_machine(kernel.job.target);
  kernel.step("retarget", [&](kernel_module&) { ptx::retarget(kernel, *machine); });
  kernel.step("collectives", ptx::lower_collectives);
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

  std::string code;
  kernel.step("emit", [&](kernel_module&) {
    code = emit(*kernel.module, *machine, llvm::CodeGenFileType::AssemblyFile);
  });
  return {truncate_before_stores(code), kernel.facts};
}

}  // namespace spoke::codegen
