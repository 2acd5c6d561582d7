#include "plugin/descriptions.hpp"

#include "format/archive.hpp"
#include "plugin/captures.hpp"
#include "plugin/front_end_marks.hpp"
#include "plugin/kernel_names.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace spoke::plugin {
namespace {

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

/// Whether the library chose the work-groups, for the device's own sub-group size.
bool has_planned_groups(const CXXRecordDecl& closure) {
  return closure.getName() == "index_walk" || llvm::any_of(closure.fields(), [](const FieldDecl* field) {
           const CXXRecordDecl* part = field->getType()->getAsCXXRecordDecl();
           return part != nullptr && is_in_library(*part) && has_planned_groups(*part);
         });
}

described_kernel describe_kernel(FunctionDecl& entry, Sema& sema, const options& given,
                                 llvm::SmallPtrSetImpl<const FunctionDecl*>& described) {
  ASTContext& context = entry.getASTContext();
  format::kernel_description kernel;
  const TemplateArgumentList& arguments = *entry.getTemplateSpecializationArgs();
  kernel.name = name_of_kernel(arguments[1].getAsType(), context);
  const CXXRecordDecl& closure = *arguments[2].getAsType()->getAsCXXRecordDecl();
  const bool is_sycl = namespace_of(closure) == "sycl";
  if (is_sycl && arguments[0].getAsIntegral() == static_cast<int>(kernel_kind::nd_range) &&
      !has_planned_groups(closure))
    kernel.required_sub_group_size = given.sub_group_size;
  llvm::SmallPtrSet<const FunctionDecl*, 16> seen;
  const FunctionDecl* function = find_users_function(entry.getBody(), seen);
  if (function != nullptr) {
    kernel.location = place_of(function->getLocation(), context);
    read_attributes(*function, kernel);
    if (described.insert(function).second)
      is_sycl ? check_captures(sema, closure, given.as_dpcpp) : warn_about_captures(*function);
  }
  // A wrapper states the kernel's properties as if they were its own attributes. And what looks like a
  // wrapper may be a kernel that its author has put in a library's namespace.
  for (const FunctionDecl* wrapper : seen) {
    if (wrapper->getOverloadedOperator() == OO_Call ||
        (wrapper->getIdentifier() != nullptr && wrapper->getName() == "state_properties"))
      read_attributes(*wrapper, kernel);
  }
  return {&entry, function != nullptr ? function->getLocation() : entry.getPointOfInstantiation(), kernel};
}

}  // namespace

std::vector<described_kernel> describe_kernels(Sema& sema, const options& given) {
  ASTContext& context = sema.getASTContext();
  const auto* space =
      context.getTranslationUnitDecl()->lookup(&context.Idents.get("spoke")).find_first<NamespaceDecl>();
  if (space == nullptr) return {};
  const auto* entry = space->lookup(&context.Idents.get("kernel_entry")).find_first<FunctionTemplateDecl>();
  if (entry == nullptr) return {};
  std::vector<described_kernel> kernels;
  llvm::SmallPtrSet<const FunctionDecl*, 16> described;
  for (FunctionDecl* instance : entry->specializations())
    kernels.push_back(describe_kernel(*instance, sema, given, described));
  return kernels;
}

void annotate(const described_kernel& kernel) {
  kernel.entry->addAttr(AnnotateAttr::CreateImplicit(
      kernel.entry->getASTContext(), std::string(kernel_annotation) + format::encode(kernel.description),
      nullptr, 0));
}

std::string place_of(SourceLocation location, const ASTContext& context) {
  const PresumedLoc place = context.getSourceManager().getPresumedLoc(location);
  SmallString<128> file(place.isValid() ? place.getFilename() : "");
  context.getLangOpts().remapPathPrefix(file);
  return (file + ":" + Twine(place.isValid() ? place.getLine() : 0)).str();
}

}  // namespace spoke::plugin
