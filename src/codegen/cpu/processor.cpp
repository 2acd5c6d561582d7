#include "codegen/cpu/processor.hpp"

#include "codegen/errors.hpp"
#include "codegen/host/machine.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <unistd.h>

namespace spoke::codegen::cpu {

using namespace llvm;

struct processor::pass_managers {
  explicit pass_managers(TargetMachine& machine) : builder(&machine) {
    builder.registerModuleAnalyses(modules);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, call_graph, modules);
  }

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager call_graph;
  ModuleAnalysisManager modules;
  PassBuilder builder;
};

static unsigned register_bits_of(const TargetMachine& machine) {
  const MCSubtargetInfo& features = *machine.getMCSubtargetInfo();
  if (features.checkFeatures("+avx512f,+avx512vl,+avx512bw,+avx512dq")) return 512;
  return features.checkFeatures("+avx2,+fma") ? 256 : 128;
}

processor::processor(const format::job& job)
    : machine_(host::create_machine(job.target, CodeGenOptLevel::Default)),
      managers_(std::make_unique<pass_managers>(*machine_)),
      register_bits_(register_bits_of(*machine_)),
      arithmetic_bits_(register_bits_) {
  if (job.variant.arithmetic.empty()) return;
  const format::target other{format::target_kind::cpu, job.variant.arithmetic, 0, {}};
  arithmetic_bits_ = register_bits_of(*host::create_machine(other, CodeGenOptLevel::None));
}

processor::~processor() = default;

std::uint64_t processor::streaming_bytes() const {
  // A virtual machine is told the size of the whole cache, which it shares with cores that it cannot see.
  const std::int64_t own_share = sysconf(_SC_NPROCESSORS_ONLN) * (6 << 20);
  return std::max<std::int64_t>(std::min(sysconf(_SC_LEVEL3_CACHE_SIZE), own_share), 32 << 20);
}

void processor::claim(Function& function) const {
  // Where LLVM thinks gathers slow it expands a masked one to a branch for each lane, which is slower still.
  std::string features = machine_->getTargetFeatureString().str();
  features += features.empty() ? "+fast-gather" : ",+fast-gather";
  function.addFnAttr("target-cpu", machine_->getTargetCPU());
  function.addFnAttr("target-features", features);
  function.addFnAttr("prefer-vector-width", std::to_string(register_bits_));
  function.addFnAttr("min-legal-vector-width", std::to_string(register_bits_));
}

void processor::run(Function& function, StringRef passes) {
  FunctionPassManager manager;
  if (Error error = managers_->builder.parsePassPipeline(manager, passes)) {
    internal_error("LLVM does not take the passes '" + passes + "': " + toString(std::move(error)));
  }
  forget(function);
  manager.run(function, managers_->functions);
  forget(function);
}

void processor::unroll(ArrayRef<Loop*> chosen, unsigned count) {
  Function& function = *chosen.front()->getHeader()->getParent();
  FunctionAnalysisManager& analyses = managers_->functions;
  OptimizationRemarkEmitter remarks(&function);
  UnrollLoopOptions options{};
  options.Count = count;
  options.Runtime = options.AllowExpensiveTripCount = true;
  for (Loop* loop : chosen) {
    evolution(function).forgetLoop(loop);
    UnrollLoop(loop, options, &loops(function), &evolution(function), &dominators(function),
               &analyses.getResult<AssumptionAnalysis>(function),
               &analyses.getResult<TargetIRAnalysis>(function), &remarks, /*PreserveLCSSA=*/true);
  }
  run(function, "instcombine<no-verify-fixpoint>,simplifycfg");
}

DominatorTree& processor::dominators(Function& function) {
  return managers_->functions.getResult<DominatorTreeAnalysis>(function);
}

LoopInfo& processor::loops(Function& function) {
  return managers_->functions.getResult<LoopAnalysis>(function);
}

ScalarEvolution& processor::evolution(Function& function) {
  return managers_->functions.getResult<ScalarEvolutionAnalysis>(function);
}

AAResults& processor::aliases(Function& function) {
  return managers_->functions.getResult<AAManager>(function);
}

void processor::forget(Function& function) {
  managers_->functions.invalidate(function, PreservedAnalyses::none());
  managers_->functions.clear(function, function.getName());
}

}  // namespace spoke::codegen::cpu
