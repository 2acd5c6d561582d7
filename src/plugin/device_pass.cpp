#include "plugin/device_pass.hpp"

#include "format/device_macros.hpp"
#include "plugin/device_pass_module.hpp"
#include "plugin/front_end_marks.hpp"
#include "plugin/kernel_matching.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTReader.h>
#include <llvm/IR/Module.h>

using namespace clang;

namespace spoke::plugin {
namespace {

/// A precompiled header that tests one of the macros defines this one, since it forgets their names.
constexpr StringRef tested_in_header = "__SPOKE_HAS_DEVICE_PASS__";

/// Only text that was not skipped adds names to the table, whichever way it uses them.
bool tests_device_macro(Preprocessor& preprocessor) {
  const IdentifierTable& names = preprocessor.getIdentifierTable();
  return llvm::any_of(format::device_macros,
                      [&](StringRef macro) { return names.find(macro) != names.end(); }) ||
         preprocessor.isMacroDefined(tested_in_header);
}

bool is_exported(const Decl* declaration) {
  const auto* function = dyn_cast<FunctionDecl>(declaration);
  if (function == nullptr) {
    return isa<NamespaceDecl, LinkageSpecDecl>(declaration) &&
           llvm::any_of(cast<DeclContext>(declaration)->noload_decls(), is_exported);
  }
  return function->isThisDeclarationADefinition() && !function->isInlined() &&
         llvm::any_of(function->specific_attrs<AnnotateAttr>(), [](const AnnotateAttr* mark) {
           return llvm::is_contained({external_annotation, optional_annotation},
                                     std::string_view(mark->getAnnotation()));
         });
}

/// Most files of a large program have nothing for a device, though their headers test the macro.
bool may_export(CompilerInstance& host) {
  const SourceManager& sources = host.getSourceManager();
  const StringRef text = sources.getBufferData(sources.getMainFileID());
  return llvm::any_of(host.getASTContext().getTranslationUnitDecl()->noload_decls(), is_exported) ||
         text.contains(format::device_macros[0]);
}

std::shared_ptr<CompilerInvocation> second_invocation(CompilerInstance& host) {
  auto invocation = std::make_shared<CompilerInvocation>(host.getInvocation());
  PreprocessorOptions& preprocessor = invocation->getPreprocessorOpts();
  for (const std::string_view macro : format::device_macros) preprocessor.addMacroDef(macro);
  // Kernels are always optimised, so they need no detours for compilers that do not.
  preprocessor.addMacroDef("__OPTIMIZE__");
  if (!std::exchange(preprocessor.ImplicitPCHInclude, {}).empty())
    preprocessor.Includes.insert(preprocessor.Includes.begin(),
                                 host.getASTReader()->getOriginalSourceFile().str());

  FrontendOptions& front_end = invocation->getFrontendOpts();
  front_end.ProgramAction = frontend::EmitLLVMOnly;
  front_end.PluginArgs["spoke"].emplace_back(device_pass_argument);
  // The standard input cannot be read twice.
  if (FrontendInputFile& input = front_end.Inputs.front(); input.getFile() == "-")
    input = {host.getSourceManager().getBufferOrFake(host.getSourceManager().getMainFileID()),
             input.getKind()};

  // The host pass has given the warnings, and writes the files. Build systems find the targets by #warning.
  invocation->getDiagnosticOpts().Warnings = {"no-everything"};
  if (!host.getDiagnostics().isIgnored(diag::pp_hash_warning, {}))
    invocation->getDiagnosticOpts().Warnings.emplace_back("#warnings");
  invocation->getDiagnosticOpts().DiagnosticSerializationFile.clear();
  invocation->getDependencyOutputOpts() = {};
  invocation->getCodeGenOpts().OptRecordFile.clear();
  invocation->getCodeGenOpts().CoverageMapping = false;
  invocation->getCodeGenOpts().DisableLLVMPasses = true;
  invocation->getCodeGenOpts().VerifyModule = false;
  return invocation;
}

class header_collector final : public DependencyCollector {
public:
  explicit header_collector(CompilerInstance& host) : host_(host) {}

  /// Makes them part of the host's dependency file, as if it had asked whether each exists.
  void tell_host() {
    if (host_.getDependencyOutputOpts().OutputFile.empty()) return;
    for (const std::string& name : getDependencies()) {
      host_.getPreprocessor().getPPCallbacks()->HasInclude(
          {}, name, false, host_.getFileManager().getOptionalFileRef(name), SrcMgr::C_User);
    }
  }

private:
  bool needSystemDependencies() override { return host_.getDependencyOutputOpts().IncludeSystemHeaders; }

  CompilerInstance& host_;
};

/// Runs at the end of the second pass, while both syntax trees exist.
class kernel_matcher final : public ASTConsumer {
public:
  kernel_matcher(CompilerInstance& device, const options& given, std::vector<described_kernel>& host_kernels,
                 std::vector<entry_adapter>& adapters)
      : device_(device), given_(given), host_kernels_(host_kernels), adapters_(adapters) {}

private:
  void HandleTranslationUnit(ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) return;
    std::vector<described_kernel> kernels = describe_kernels(device_.getSema(), given_);
    for (matched_kernel& pair : match_kernels(host_kernels_, kernels)) {
      pair.device->description.symbol = "spoke.entry." + std::to_string(adapters_.size());
      pair.host->description = pair.device->description;
      FunctionDecl* const entry = pair.device->entry;
      const TypeInfoChars closure =
          context.getTypeInfoInChars(entry->getTemplateSpecializationArgs()->get(2).getAsType());
      adapters_.emplace_back(pair.device->description.symbol, std::move(pair.moves),
                             closure.Width.getQuantity(), closure.Align.getQuantity());
      annotate(*pair.device);
      // In this pass nothing may call the function that launches it.
      entry->addAttr(UsedAttr::CreateImplicit(context));
      device_.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(entry));
    }
  }

  CompilerInstance& device_;
  const options& given_;
  std::vector<described_kernel>& host_kernels_;
  std::vector<entry_adapter>& adapters_;
};

class second_pass final : public EmitLLVMOnlyAction {
public:
  explicit second_pass(std::unique_ptr<ASTConsumer> first) : first_(std::move(first)) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef file) override {
    std::vector<std::unique_ptr<ASTConsumer>> both;
    both.push_back(std::move(first_));
    both.push_back(EmitLLVMOnlyAction::CreateASTConsumer(compiler, file));
    return std::make_unique<MultiplexConsumer>(std::move(both));
  }

  std::unique_ptr<ASTConsumer> first_;
};

void hand_to_ir(CompilerInstance& host, const std::string& bitcode) {
  ASTContext& context = host.getASTContext();
  const SourceLocation place =
      host.getSourceManager().getLocForStartOfFile(host.getSourceManager().getMainFileID());
  auto* carrier = VarDecl::Create(context, context.getTranslationUnitDecl(), place, place,
                                  &context.Idents.get("__spoke_device_pass"), context.CharTy,
                                  context.getTrivialTypeSourceInfo(context.CharTy), SC_None);
  carrier->setInit(IntegerLiteral::Create(context, llvm::APInt(8, 0), context.CharTy, place));
  carrier->addAttr(
      AnnotateAttr::CreateImplicit(context, std::string(device_pass_annotation) + bitcode, nullptr, 0));
  host.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(carrier));
}

}  // namespace

void run_device_pass_if_needed(CompilerInstance& host, const options& given,
                               std::vector<described_kernel>& kernels) {
  Preprocessor& preprocessor = host.getPreprocessor();
  DiagnosticsEngine& diagnostics = host.getDiagnostics();
  if (diagnostics.hasUncompilableErrorOccurred() || !tests_device_macro(preprocessor)) return;
  if (preprocessor.TUKind == TU_Prefix) {
    const SourceLocation end =
        host.getSourceManager().getLocForEndOfFile(host.getSourceManager().getMainFileID());
    preprocessor.appendDefMacroDirective(preprocessor.getIdentifierInfo(tested_in_header),
                                         preprocessor.AllocateMacroInfo(end));
    return;
  }
  if (kernels.empty() && !may_export(host)) return;

  CompilerInstance device(second_invocation(host), host.getPCHContainerOperations());
  device.setVirtualFileSystem(host.getVirtualFileSystemPtr());
  device.createDiagnostics();
  const auto headers = std::make_shared<header_collector>(host);
  device.addDependencyCollector(headers);
  std::vector<entry_adapter> adapters;
  second_pass pass(std::make_unique<kernel_matcher>(device, given, kernels, adapters));
  if (!device.ExecuteAction(pass)) {
    diagnostics.Report(diagnostics.getCustomDiagID(DiagnosticsEngine::Error,
                                                   "this file tests __SYCL_DEVICE_ONLY__, and the errors "
                                                   "above come from compiling it with that macro defined"));
    return;
  }
  headers->tell_host();
  if (!diagnostics.hasUncompilableErrorOccurred())
    hand_to_ir(host, pack_device_pass(*pass.takeModule(), adapters));
}

}  // namespace spoke::plugin
