#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace spoke::codegen {

/// LLVM's analyses of one function's loops, for passes that run outside its pass manager.
struct loop_analyses {
  explicit loop_analyses(llvm::Function& function)
      : dominators(function),
        loops(dominators),
        c_library(function.getParent()->getTargetTriple()),
        library(c_library),
        assumptions(function),
        evolution(function, library, assumptions, dominators, loops) {}

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::TargetLibraryInfoImpl c_library;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::ScalarEvolution evolution;
};

}  // namespace spoke::codegen
