#include "ir/pass_runner.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>

namespace spoke::ir {

using namespace llvm;

struct pass_runner::managers {
  explicit managers(TargetMachine* machine) : builder(machine) {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(call_graph);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, call_graph, modules);
    builder.registerPipelineParsingCallback([](StringRef name, LoopPassManager& manager, auto) {
      if (name != "indvars-no-widen") return false;
      manager.addPass(IndVarSimplifyPass(/*WidenIndVars=*/false));
      return true;
    });
  }

  template <typename Manager>
  Manager parse(StringRef passes) {
    Manager manager;
    if (Error error = builder.parsePassPipeline(manager, passes)) reportFatalInternalError(std::move(error));
    return manager;
  }

  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager call_graph;
  ModuleAnalysisManager modules;
  /// The same passes often run on function after function.
  StringMap<FunctionPassManager> parsed;
};

pass_runner::pass_runner(TargetMachine* machine) : managers_(std::make_unique<managers>(machine)) {}

pass_runner::~pass_runner() = default;

void pass_runner::run(Module& module, StringRef passes) {
  managers_->functions.clear();
  managers_->parse<ModulePassManager>(passes).run(module, managers_->modules);
  managers_->modules.clear();
}

void pass_runner::run(Function& function, StringRef passes) {
  const auto [known, is_new] = managers_->parsed.try_emplace(passes);
  if (is_new) known->second = managers_->parse<FunctionPassManager>(passes);
  forget(function);
  known->second.run(function, managers_->functions);
  forget(function);
}

FunctionAnalysisManager& pass_runner::analyses() { return managers_->functions; }

void pass_runner::forget(Function& function) {
  managers_->functions.invalidate(function, PreservedAnalyses::none());
  managers_->functions.clear(function, function.getName());
}

}  // namespace spoke::ir
