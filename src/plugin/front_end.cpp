// The part of the plugin that sees the source: it gives each kernel its name, its place and its attributes.
#include "format/archive.hpp"
#include "format/image.hpp"
#include "plugin/attribute_tokens.hpp"
#include "plugin/captures.hpp"
#include "plugin/front_end_marks.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Sema/SemaConsumer.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace spoke::plugin {
namespace {

/// What spoke++ makes of DPC++'s flags.
struct options {
  std::uint32_t sub_group_size = 0;
  bool as_dpcpp = false;
};

/// Follows calls through the library's wrappers to the first function object that is the user's.
const FunctionDecl* find_users_function(const Stmt* code, llvm::SmallPtrSetImpl<const FunctionDecl*>& seen) {
  if (code == nullptr || isa<LambdaExpr>(code)) return nullptr;
  const auto* call = dyn_cast<CallExpr>(code);
  if (const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr) {
    if (!is_in_library(*callee)) {
      if (callee->getOverloadedOperator() == OO_Call) return callee;
    } else if (seen.insert(callee).second) {
      if (const FunctionDecl* found = find_users_function(callee->getBody(), seen)) return found;
    }
  }
  for (const Stmt* child : code->children()) {
    if (const FunctionDecl* found = find_users_function(child, seen)) return found;
  }
  return nullptr;
}

/// Returns false if `declaration` is not what an attribute became.
bool read_attribute(const Decl* declaration, format::kernel_description& kernel) {
  const auto* assertion = dyn_cast_if_present<StaticAssertDecl>(declaration);
  const auto* call =
      assertion != nullptr ? dyn_cast<CallExpr>(assertion->getAssertExpr()->IgnoreImplicit()) : nullptr;
  if (call == nullptr || call->getDirectCallee() == nullptr) return false;
  const std::string function = call->getDirectCallee()->getQualifiedNameAsString();
  StringRef name = function;
  if (!name.consume_front("sycl::detail::attribute::")) return false;

  SmallVector<std::uint32_t> values;
  for (const Expr* argument : call->arguments()) {
    if (argument->isDefaultArgument()) break;
    values.push_back(
        argument->EvaluateKnownConstInt(declaration->getASTContext()).getLimitedValue(UINT32_MAX));
  }
  if (name == "device_has") {
    for (const std::uint32_t aspect : values)
      kernel.needs.aspects.push_back(static_cast<sycl::aspect>(aspect));
  } else if (name == "reqd_sub_group_size") {
    kernel.required_sub_group_size = values.front();
  } else {
    auto& sizes = name == "reqd_work_group_size" ? kernel.required_group_size : kernel.group_size_hint;
    sizes.fill(1);
    llvm::copy(llvm::reverse(values), sizes.begin());
  }
  return true;
}

void read_attributes(const FunctionDecl& function, format::kernel_description& kernel) {
  const Decl* next = function.getFirstDecl()->getNextDeclInContext();
  if (const FunctionTemplateDecl* pattern = function.getPrimaryTemplate())
    next = pattern->getFirstDecl()->getNextDeclInContext();
  while (read_attribute(next, kernel)) next = next->getNextDeclInContext();

  const auto* body = dyn_cast_if_present<CompoundStmt>(function.getBody());
  if (body == nullptr) return;
  for (const Stmt* statement : body->body()) {
    const auto* declaration = dyn_cast<DeclStmt>(statement);
    if (declaration == nullptr || !read_attribute(*declaration->decl_begin(), kernel)) break;
  }
}

std::string place_of(const Decl& declaration) {
  const ASTContext& context = declaration.getASTContext();
  const PresumedLoc place = context.getSourceManager().getPresumedLoc(declaration.getLocation());
  SmallString<128> file(place.getFilename());
  context.getLangOpts().remapPathPrefix(file);
  return (file + ":" + Twine(place.getLine())).str();
}

std::string name_of_lambda(const CXXRecordDecl& lambda) {
  std::string name = "lambda";
  for (const DeclContext* scope = lambda.getDeclContext(); scope != nullptr; scope = scope->getParent()) {
    const auto* function = dyn_cast<FunctionDecl>(scope);
    const auto* method = dyn_cast<CXXMethodDecl>(scope);
    if (function == nullptr || (method != nullptr && method->getParent()->isLambda())) continue;
    name += " in " + (method != nullptr ? method->getParent()->getNameAsString() + "::" : "") +
            function->getNameAsString();
    break;
  }
  return name + " (" + llvm::sys::path::filename(place_of(lambda)).str() + ")";
}

std::string name_of(QualType type, const ASTContext& context) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record != nullptr && record->isLambda()) return name_of_lambda(*record);
  const auto* instance = dyn_cast_if_present<ClassTemplateSpecializationDecl>(record);
  if (instance != nullptr && is_in_library(*instance) && instance->getName() == "with_offset") {
    return name_of(instance->getTemplateArgs()[0].getAsType(), context) + " with an offset";
  }
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.AnonymousTagLocations = false;
  return type.getAsString(policy);
}

/// Whether the library chose the work-groups, for the device's own sub-group size.
bool has_planned_groups(const CXXRecordDecl& closure) {
  return closure.getName() == "index_walk" || llvm::any_of(closure.fields(), [](const FieldDecl* field) {
           const CXXRecordDecl* part = field->getType()->getAsCXXRecordDecl();
           return part != nullptr && is_in_library(*part) && has_planned_groups(*part);
         });
}

void describe_kernel(FunctionDecl& entry, Sema& sema, const options& given,
                     llvm::SmallPtrSetImpl<const FunctionDecl*>& described) {
  ASTContext& context = entry.getASTContext();
  format::kernel_description kernel;
  const TemplateArgumentList& arguments = *entry.getTemplateSpecializationArgs();
  kernel.name = name_of(arguments[1].getAsType(), context);
  const CXXRecordDecl& closure = *arguments[2].getAsType()->getAsCXXRecordDecl();
  const bool is_sycl = namespace_of(closure) == "sycl";
  if (is_sycl && arguments[0].getAsIntegral() == static_cast<int>(kernel_kind::nd_range) &&
      !has_planned_groups(closure))
    kernel.required_sub_group_size = given.sub_group_size;
  llvm::SmallPtrSet<const FunctionDecl*, 16> seen;
  if (const FunctionDecl* function = find_users_function(entry.getBody(), seen)) {
    kernel.location = place_of(*function);
    read_attributes(*function, kernel);
    if (described.insert(function).second)
      is_sycl ? check_captures(sema, closure, given.as_dpcpp) : warn_about_captures(*function);
  }
  entry.addAttr(AnnotateAttr::CreateImplicit(context, std::string(kernel_annotation) + format::encode(kernel),
                                             nullptr, 0));
}

/// Runs just before Clang emits the code of templates, kernel entries among them.
class kernel_describer final : public SemaConsumer {
public:
  explicit kernel_describer(options given) : given_(given) {}

private:
  void InitializeSema(Sema& sema) override { sema_ = &sema; }

  void HandleTranslationUnit(ASTContext& context) override {
    if (context.getDiagnostics().hasUncompilableErrorOccurred()) return;
    const auto* space =
        context.getTranslationUnitDecl()->lookup(&context.Idents.get("spoke")).find_first<NamespaceDecl>();
    if (space == nullptr) return;
    const auto* entry = space->lookup(&context.Idents.get("kernel_entry")).find_first<FunctionTemplateDecl>();
    if (entry == nullptr) return;
    llvm::SmallPtrSet<const FunctionDecl*, 16> described;
    for (FunctionDecl* instance : entry->specializations())
      describe_kernel(*instance, *sema_, given_, described);
  }

  const options given_;
  Sema* sema_ = nullptr;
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
    return std::make_unique<kernel_describer>(given_);
  }
  bool ParseArgs(const CompilerInstance& /*compiler*/, const std::vector<std::string>& arguments) override {
    for (StringRef argument : arguments) {
      given_.as_dpcpp |= argument == "as-dpcpp";
      if (argument.consume_front("sub-group-size=")) argument.getAsInteger(10, given_.sub_group_size);
    }
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }

  options given_;
};

const FrontendPluginRegistry::Add<action> registration("spoke", "Describes SYCL kernels");

}  // namespace
}  // namespace spoke::plugin
