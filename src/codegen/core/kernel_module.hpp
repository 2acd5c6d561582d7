// One kernel on its way through the pipeline.
#pragma once

#include "format/job.hpp"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <memory>

namespace llvm {
class IRBuilderBase;
class TargetMachine;
}  // namespace llvm

namespace spoke::codegen {

/// A unit whose function bodies are still to be read, or none.
struct opened_unit {
  std::unique_ptr<llvm::LLVMContext> context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> module;
};

class kernel_module {
public:
  /// For testing passes: if `only_steps` names any, the others after `load` are skipped. When the last has
  /// run, the IR is printed and the process ends.
  kernel_module(const format::job& job, opened_unit& home, llvm::ArrayRef<std::string> only_steps = {});

  const format::job& job;
  /// The job's first unit, if it has been opened already. Loading uses it up.
  opened_unit& home;
  llvm::LLVMContext& context;
  std::unique_ptr<llvm::Module> module;
  /// The function that holds the kernel's body. A step that replaces the function updates this.
  llvm::Function* entry = nullptr;
  format::kernel_facts facts;

  /// Runs one step of the pipeline. For whoever works on codegen, the environment can ask for more:
  ///   SPOKE_CODEGEN_PRINT=a,b  prints the IR after the steps named a and b, or after `all`
  ///   SPOKE_CODEGEN_TIME=1     prints how long each step took
  ///   SPOKE_CODEGEN_VERIFY=1   runs LLVM's verifier after each step
  void step(llvm::StringRef name, llvm::function_ref<void(kernel_module&)> pass);

  /// Runs LLVM's passes, written as for `opt -passes=`, as one step. Without a machine they assume no target.
  void step(llvm::StringRef name, llvm::StringRef passes, llvm::TargetMachine* machine = nullptr);

  /// The same, as part of a larger step.
  void run_llvm_passes(llvm::StringRef passes, llvm::TargetMachine* machine = nullptr);

  /// Makes `successor` the entry, with the body of the old one, whose closure `find_closure` then replaces.
  void replace_entry(llvm::Function& successor, llvm::function_ref<llvm::Value*()> find_closure);

  /// Adds a line to kernel_facts::report.
  void report(const llvm::Twine& finding);

  /// Builds a failed assertion that names the kernel, and ends the block.
  void fail_when_run(llvm::IRBuilderBase& builder, const llvm::Twine& reason);

  /// For putting into the code, which then serves no kernel of another name.
  const std::string& mention_name();

  /// Fails with a message that names the kernel and, if there is debug information, the line of `where`.
  [[noreturn]] void refuse(const llvm::Twine& reason, const llvm::Instruction* where = nullptr) const;

private:
  llvm::ArrayRef<std::string> only_steps_;
};

}  // namespace spoke::codegen
