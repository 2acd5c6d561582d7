// LLVM's pass managers, set up once for the plugin and for codegen.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/PassManager.h>

#include <memory>

namespace llvm {
class TargetMachine;
}

namespace spoke::ir {

/// Passes are written as for `opt -passes=`. There is one more, `indvars-no-widen`, which keeps each
/// induction variable at its width. Naming one that does not exist is a fatal error.
class pass_runner {
public:
  /// Without a machine, passes assume no target.
  explicit pass_runner(llvm::TargetMachine* machine = nullptr);
  ~pass_runner();

  // Each forgets the analyses of what it runs on, before and after.
  void run(llvm::Module& module, llvm::StringRef passes);
  void run(llvm::Function& function, llvm::StringRef passes);

  /// Results are kept until `forget`, which whoever changes or erases the function must call.
  llvm::FunctionAnalysisManager& analyses();
  void forget(llvm::Function& function);

private:
  struct managers;
  const std::unique_ptr<managers> managers_;
};

}  // namespace spoke::ir
