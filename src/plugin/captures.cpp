#include "plugin/captures.hpp"

#include "plugin/front_end_marks.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Sema/Lookup.h>

using namespace clang;

namespace spoke::plugin {
namespace {

/// Their copy constructors serve the host, and their bytes are right on a device.
constexpr StringRef special_classes[] = {"accessor", "local_accessor", "stream", "sampled_image_accessor",
                                         "unsampled_image_accessor"};

/// Something that a device cannot use, and the members that lead to it.
struct finding {
  enum kind { reference, this_pointer, not_copyable } what;
  QualType type;
  std::string path = {};
  SourceLocation place = {};
};

const LambdaCapture* capture_of(const FieldDecl& field) {
  const auto* closure = cast<CXXRecordDecl>(field.getParent());
  return closure->isLambda() ? closure->getCapture(field.getFieldIndex()) : nullptr;
}

bool has_own_copying(const CXXRecordDecl& record) {
  const auto copies = [](const CXXConstructorDecl* made) {
    return made->isCopyConstructor() && made->isUserProvided();
  };
  const CXXDestructorDecl* destructor = record.getDestructor();
  return record.isDynamicClass() || llvm::any_of(record.ctors(), copies) ||
         (destructor != nullptr && destructor->isUserProvided());
}

class capture_checker {
public:
  capture_checker(Sema& sema, bool as_dpcpp) : sema_(sema), as_dpcpp_(as_dpcpp) {}

  /// Looks through the library's wrappers for the user's function objects.
  void check_wrapper(const CXXRecordDecl& wrapper) {
    for (const FieldDecl* field : wrapper.fields()) {
      const CXXRecordDecl* part = field->getType()->getAsCXXRecordDecl();
      if (part == nullptr || is_special(*part)) continue;
      if (is_in_library(*part) && namespace_of(*part) != "std") {
        check_wrapper(*part);
      } else if (const auto found = in_members(*part, true);
                 !found.empty() && !is_vouched_for(field->getType())) {
        for (const finding& each : found) report(each);
      }
    }
  }

private:
  static bool is_special(const CXXRecordDecl& record) {
    return namespace_of(record) == "Kokkos" ||
           (namespace_of(record) == "sycl" && llvm::is_contained(special_classes, record.getName()));
  }

  std::vector<finding> in_members(const CXXRecordDecl& record, bool is_kernel) {
    std::vector<finding> found;
    for (const CXXBaseSpecifier& base : record.bases()) {
      if (std::optional<finding> inside = in_type(base.getType())) {
        if (inside->path.empty()) inside->path = base.getType().getAsString(sema_.getPrintingPolicy());
        inside->place = base.getBeginLoc();
        found.push_back(*inside);
      }
    }
    for (const FieldDecl* field : record.fields()) {
      const LambdaCapture* capture = capture_of(*field);
      std::optional<finding> inside = in_type(field->getType());
      if (capture != nullptr && capture->getCaptureKind() == LCK_This &&
          (!as_dpcpp_ || (is_kernel && capture->isImplicit()))) {
        inside = finding{finding::this_pointer, field->getType()};
      }
      if (!inside) continue;
      inside->path = name_of(*field) + (inside->path.empty() ? "" : ".") + inside->path;
      inside->place = capture != nullptr ? capture->getLocation() : field->getLocation();
      found.push_back(*inside);
    }
    return found;
  }

  std::optional<finding> in_type(QualType type) {
    if (type->isReferenceType()) return finding{finding::reference, type};
    type = sema_.Context.getBaseElementType(type).getUnqualifiedType();
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (record == nullptr || is_special(*record)) return std::nullopt;
    if (const auto known = known_.find(record); known != known_.end()) return known->second;
    std::optional<finding> found;
    if (has_own_copying(*record)) {
      found = {finding::not_copyable, type};
    } else if (const auto inside = record->isUnion() ? std::vector<finding>() : in_members(*record, false);
               !inside.empty()) {
      // A library's members would mean nothing to the user.
      found = is_in_library(*record) ? finding{finding::not_copyable, type} : inside.front();
    }
    return known_[record] = found && !is_vouched_for(type) ? found : std::nullopt;
  }

  /// Whether a specialisation of sycl::is_device_copyable says yes. The template itself lets references by.
  bool is_vouched_for(QualType type) const {
    ASTContext& context = sema_.Context;
    const auto* space =
        context.getTranslationUnitDecl()->lookup(&context.Idents.get("sycl")).find_first<NamespaceDecl>();
    auto* trait = space->lookup(&context.Idents.get("is_device_copyable")).find_first<ClassTemplateDecl>();
    if (trait == nullptr) return false;
    const SourceLocation place = type->getAsCXXRecordDecl()->getLocation();
    TemplateArgumentListInfo arguments(place, place);
    arguments.addArgument({TemplateArgument(type), context.getTrivialTypeSourceInfo(type, place)});
    const QualType answer = sema_.CheckTemplateIdType(ElaboratedTypeKeyword::None, TemplateName(trait), place,
                                                      arguments, nullptr, false);
    if (answer.isNull() || !sema_.isCompleteType(place, answer)) return false;
    auto* instance = cast<ClassTemplateSpecializationDecl>(answer->getAsCXXRecordDecl());
    if (!instance->isExplicitSpecialization() &&
        isa<ClassTemplateDecl*>(instance->getSpecializedTemplateOrPartial()))
      return false;
    LookupResult members(sema_, &context.Idents.get("value"), place, Sema::LookupOrdinaryName);
    sema_.LookupQualifiedName(members, instance);
    auto* value = members.getAsSingle<ValueDecl>();
    if (value == nullptr) return false;
    const ExprResult named = sema_.BuildDeclarationNameExpr(CXXScopeSpec(), members, false);
    bool holds = false;
    return named.isUsable() && named.get()->EvaluateAsBooleanCondition(holds, context) && holds;
  }

  void report(const finding& found) const {
    DiagnosticsEngine& diagnostics = sema_.getDiagnostics();
    diagnostics.Report(
        found.place, diagnostics.getCustomDiagID(
                         DiagnosticsEngine::Error,
                         "a kernel captures '%0'%select{ by reference, but a device cannot read the host's "
                         "variables; capture it "
                         "by value|, which points to an object of the host's; capture copies of the members "
                         "that it needs, "
                         "'*this', or a named pointer to an object in USM|, whose type %2 is not "
                         "device-copyable; keep its data "
                         "in USM or a buffer}1. If a copy of a type's bytes is right on a device, specialise "
                         "sycl::is_device_copyable for it"))
        << found.path << found.what << found.type;
  }

  Sema& sema_;
  const bool as_dpcpp_;
  llvm::DenseMap<const CXXRecordDecl*, std::optional<finding>> known_;
};

/// True for std::vector and its kin, whose elements stay on the host when their bytes are copied.
bool owns_host_memory(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->isInStdNamespace() || record->hasTrivialDestructor()) return false;
  return !llvm::is_contained({"array", "optional", "pair", "tuple", "variant"}, record->getName());
}

}  // namespace

std::string name_of(const FieldDecl& field) {
  const LambdaCapture* capture = capture_of(field);
  if (capture == nullptr) return field.getNameAsString();
  return capture->capturesVariable() ? capture->getCapturedVar()->getNameAsString() : "this";
}

StringRef namespace_of(const Decl& declaration) {
  StringRef outermost;
  for (const DeclContext* scope = declaration.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    if (const auto* space = dyn_cast<NamespaceDecl>(scope)) outermost = space->getName();
  }
  return outermost;
}

bool is_in_library(const Decl& declaration) {
  return llvm::is_contained(library_namespaces, std::string_view(namespace_of(declaration)));
}

void check_captures(Sema& sema, const CXXRecordDecl& closure, bool as_dpcpp) {
  capture_checker(sema, as_dpcpp).check_wrapper(closure);
}

void warn_about_captures(const FunctionDecl& function) {
  const auto* closure = dyn_cast<CXXRecordDecl>(function.getDeclContext());
  if (closure == nullptr || !closure->isLambda()) return;
  DiagnosticsEngine& diagnostics = function.getASTContext().getDiagnostics();
  for (const auto [capture, field] : llvm::zip(closure->captures(), closure->fields())) {
    if (!capture.capturesVariable()) continue;
    const bool by_reference = field->getType()->isReferenceType();
    if (!by_reference && !owns_host_memory(field->getType())) continue;
    diagnostics.Report(
        capture.getLocation(),
        diagnostics.getCustomDiagID(
            DiagnosticsEngine::Warning,
            "a kernel captures %0%select{, whose elements stay in host memory; copy them to USM or a buffer"
            "| by reference, but a device cannot read the host's variables; capture it by value}1"))
        << capture.getCapturedVar() << by_reference;
  }
}

}  // namespace spoke::plugin
