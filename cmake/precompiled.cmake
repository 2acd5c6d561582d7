# Most of the time that compiling or linting a file takes goes on other projects' headers, so they are
# precompiled.

set(SPOKE_STANDARD_HEADERS
  <algorithm> <array> <atomic> <chrono> <filesystem> <functional> <future> <map> <memory> <mutex> <optional>
  <span> <sstream> <string> <unordered_map> <variant> <vector>)

set(SPOKE_LLVM_HEADERS
  <llvm/Analysis/AliasAnalysis.h>
  <llvm/Analysis/LoopInfo.h>
  <llvm/Analysis/ScalarEvolutionExpressions.h>
  <llvm/Analysis/ValueTracking.h>
  <llvm/IR/DebugInfo.h>
  <llvm/IR/IRBuilder.h>
  <llvm/IR/InstIterator.h>
  <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h>
  <llvm/IR/PatternMatch.h>
  <llvm/Support/FormatVariadic.h>
  <llvm/Target/TargetMachine.h>
  <llvm/Transforms/Utils/BasicBlockUtils.h>
  <llvm/Transforms/Utils/Cloning.h>)
