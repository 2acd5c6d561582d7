#include "codegen/kernel_module.hpp"

#include "codegen/errors.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>

#include <chrono>
#include <cstdlib>

namespace spoke::codegen {
namespace {

bool prints_after(llvm::StringRef step) {
  const auto wanted = llvm::split(std::getenv("SPOKE_CODEGEN_PRINT"), ',');
  return llvm::is_contained(wanted, step) || llvm::is_contained(wanted, "all");
}

}  // namespace

kernel_module::kernel_module(const format::job& job) : job(job) {}

void kernel_module::step(llvm::StringRef name, llvm::function_ref<void(kernel_module&)> pass) {
  const auto start = std::chrono::steady_clock::now();
  pass(*this);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;

  if (std::getenv("SPOKE_CODEGEN_TIME")) {
    llvm::errs() << llvm::formatv("{0,8:f2} ms  {1}\n", taken.count(), name);
  }
  if (prints_after(name)) llvm::errs() << "; After " << name << '\n' << *module << '\n';
  if (std::getenv("SPOKE_CODEGEN_VERIFY") && llvm::verifyModule(*module, &llvm::errs())) {
    internal_error("the step '" + name + "' left invalid IR in the kernel " + job.kernel.name);
  }
}

void kernel_module::step(llvm::StringRef name, llvm::StringRef passes, llvm::TargetMachine* machine) {
  step(name, [&](kernel_module&) { run_llvm_passes(passes, machine); });
}

void kernel_module::run_llvm_passes(llvm::StringRef passes, llvm::TargetMachine* machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);

  builder.registerPipelineParsingCallback([](llvm::StringRef name, llvm::LoopPassManager& manager, auto) {
    if (name != "indvars-no-widen") return false;
    manager.addPass(llvm::IndVarSimplifyPass(/*WidenIndVars=*/false));
    return true;
  });

  llvm::ModulePassManager manager;
  if (llvm::Error error = builder.parsePassPipeline(manager, passes)) {
    internal_error("LLVM does not take the passes '" + passes + "': " + llvm::toString(std::move(error)));
  }
  manager.run(*module, modules);
}

void kernel_module::report(const llvm::Twine& finding) { facts.report += (finding + "\n").str(); }

void kernel_module::refuse(const llvm::Twine& reason, const llvm::Instruction* where) const {
  std::string location = job.kernel.location;
  if (const llvm::DILocation* line = where ? where->getDebugLoc().get() : nullptr) {
    location = (line->getFilename() + ":" + llvm::Twine(line->getLine())).str();
  }
  if (!location.empty()) location = " (" + location + ")";
  codegen::refuse("in the kernel " + job.kernel.name + location + ": " + reason);
}

}  // namespace spoke::codegen
