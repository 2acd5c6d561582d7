#include "codegen/cpu/scalar/processor.hpp"

#include "codegen/host/machine.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

namespace spoke::codegen::cpu {

using namespace llvm;

static unsigned register_bits_of(const TargetMachine& machine) {
  if (format::host_is_arm) return 128;
  const MCSubtargetInfo& features = *machine.getMCSubtargetInfo();
  if (features.checkFeatures("+avx512f,+avx512vl,+avx512bw,+avx512dq")) return 512;
  return features.checkFeatures("+avx2,+fma") ? 256 : 128;
}

processor::processor(const format::job& job)
    : machine_(host::create_machine(job.target, CodeGenOptLevel::Default)),
      passes_(machine_.get()),
      register_bits_(register_bits_of(*machine_)),
      arithmetic_bits_(register_bits_) {
  if (job.variant.arithmetic.empty()) return;
  const format::target other{format::target_kind::cpu, job.variant.arithmetic, 0, {}};
  arithmetic_bits_ = register_bits_of(*host::create_machine(other, CodeGenOptLevel::None));
}

processor::~processor() = default;

void processor::claim(Function& function) const {
  // Where LLVM thinks gathers slow it expands a masked one to a branch for each lane, which is slower still.
  std::string features = machine_->getTargetFeatureString().str();
  if (!format::host_is_arm) features += features.empty() ? "+fast-gather" : ",+fast-gather";
  function.addFnAttr("target-cpu", machine_->getTargetCPU());
  function.addFnAttr("target-features", features);
  function.addFnAttr("probe-stack", "inline-asm");
  function.addFnAttr("prefer-vector-width", std::to_string(register_bits_));
  function.addFnAttr("min-legal-vector-width", std::to_string(register_bits_));
}

void processor::unroll(ArrayRef<Loop*> chosen, unsigned count) {
  Function& function = *chosen.front()->getHeader()->getParent();
  FunctionAnalysisManager& analyses = passes_.analyses();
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
  return passes_.analyses().getResult<DominatorTreeAnalysis>(function);
}

LoopInfo& processor::loops(Function& function) {
  return passes_.analyses().getResult<LoopAnalysis>(function);
}

ScalarEvolution& processor::evolution(Function& function) {
  return passes_.analyses().getResult<ScalarEvolutionAnalysis>(function);
}

AAResults& processor::aliases(Function& function) {
  return passes_.analyses().getResult<AAManager>(function);
}

}  // namespace spoke::codegen::cpu
