#include "codegen/core/kernel_module.hpp"

#include "codegen/core/errors.hpp"
#include "ir/assertion.hpp"
#include "ir/pass_runner.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FormatVariadic.h>

#include <chrono>
#include <cstdlib>

namespace spoke::codegen {
namespace {

bool prints_after(llvm::StringRef step) {
  const auto wanted = llvm::split(std::getenv("SPOKE_CODEGEN_PRINT"), ',');
  return llvm::is_contained(wanted, step) || llvm::is_contained(wanted, "all");
}

}  // namespace

kernel_module::kernel_module(const format::job& job, opened_unit& home,
                             llvm::ArrayRef<std::string> only_steps)
    : job(job), home(home), context(*home.context), only_steps_(only_steps) {}

void kernel_module::step(llvm::StringRef name, llvm::function_ref<void(kernel_module&)> pass) {
  if (module && !only_steps_.empty() && !llvm::is_contained(only_steps_, name)) return;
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
  if (!only_steps_.empty() && only_steps_.back() == name) {
    llvm::outs() << *module << facts.report;
    std::exit(EXIT_SUCCESS);
  }
}

void kernel_module::step(llvm::StringRef name, llvm::StringRef passes, llvm::TargetMachine* machine) {
  step(name, [&](kernel_module&) { run_llvm_passes(passes, machine); });
}

void kernel_module::run_llvm_passes(llvm::StringRef passes, llvm::TargetMachine* machine) {
  ir::pass_runner(machine).run(*module, passes);
}

void kernel_module::replace_entry(llvm::Function& successor,
                                  llvm::function_ref<llvm::Value*()> find_closure) {
  invariant(successor.empty(), "the entry's successor has no body of its own");
  llvm::Function* old = std::exchange(entry, &successor);
  successor.splice(successor.end(), old);
  old->getArg(0)->replaceAllUsesWith(find_closure());
  old->eraseFromParent();
}

void kernel_module::report(const llvm::Twine& finding) { facts.report += (finding + "\n").str(); }

const std::string& kernel_module::mention_name() {
  facts.mentions_name = true;
  return job.kernel.name;
}

void kernel_module::fail_when_run(llvm::IRBuilderBase& builder, const llvm::Twine& reason) {
  ir::fail_assertion(builder, reason.str(), "spoke", "kernel '" + mention_name() + "'");
}

void kernel_module::refuse(const llvm::Twine& reason, const llvm::Instruction* where) const {
  std::string location = job.kernel.location;
  if (const llvm::DILocation* line = where ? where->getDebugLoc().get() : nullptr) {
    location = (line->getFilename() + ":" + llvm::Twine(line->getLine())).str();
  }
  if (!location.empty()) location = " (" + location + ")";
  codegen::refuse("in the kernel " + job.kernel.name + location + ": " + reason);
}

}  // namespace spoke::codegen
