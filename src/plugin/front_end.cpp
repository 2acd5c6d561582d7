// The part of the plugin that sees the source.
#include "plugin/attribute_tokens.hpp"
#include "plugin/descriptions.hpp"
#include "plugin/device_pass.hpp"
#include "plugin/front_end_marks.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

using namespace clang;

namespace spoke::plugin {
namespace {

/// Runs just before Clang emits the code of templates, kernel entries among them.
class kernel_finder final : public ASTConsumer {
public:
  kernel_finder(CompilerInstance& compiler, options given) : compiler_(compiler), given_(given) {}

private:
  void HandleTranslationUnit(ASTContext& context) override {
    if (context.getDiagnostics().hasUncompilableErrorOccurred()) return;
    std::vector<described_kernel> kernels = describe_kernels(compiler_.getSema(), given_);
    run_device_pass_if_needed(compiler_, given_, kernels);
    llvm::for_each(kernels, annotate);
  }

  CompilerInstance& compiler_;
  const options given_;
};

/// So that errors in kernels have lines without -g. The pass drops the locations before anything is
/// optimised.
void borrow_locations(CodeGenOptions& options) {
  const bool gcov_needs_them = !options.CoverageNotesFile.empty() || !options.CoverageDataFile.empty();
  if (gcov_needs_them || options.getDebugInfo() != llvm::codegenoptions::NoDebugInfo) return;
  options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  options.DwarfDebugFlags = borrowed_locations;
}

class action final : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    if (!compiler.getLangOpts().CPlusPlus) return std::make_unique<ASTConsumer>();
    borrow_locations(compiler.getCodeGenOpts());
    rewrite_kernel_attributes(compiler.getPreprocessor());
    if (is_device_pass_) return std::make_unique<ASTConsumer>();
    return std::make_unique<kernel_finder>(compiler, given_);
  }
  bool ParseArgs(const CompilerInstance& /*compiler*/, const std::vector<std::string>& arguments) override {
    for (StringRef argument : arguments) {
      is_device_pass_ |= argument == StringRef(device_pass_argument);
      given_.as_dpcpp |= argument == "as-dpcpp";
      if (argument.consume_front("sub-group-size=")) argument.getAsInteger(10, given_.sub_group_size);
    }
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }

  options given_;
  bool is_device_pass_ = false;
};

const FrontendPluginRegistry::Add<action> registration("spoke", "Describes SYCL kernels");

}  // namespace
}  // namespace spoke::plugin
