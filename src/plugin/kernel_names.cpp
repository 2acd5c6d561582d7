#include "plugin/kernel_names.hpp"

#include "format/digest.hpp"
#include "plugin/captures.hpp"
#include "plugin/descriptions.hpp"

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace spoke::plugin {
namespace {

/// Longer lists of template arguments are cut, and end with a digest of the whole.
constexpr std::size_t longest_arguments = 48;

class namer {
public:
  explicit namer(const ASTContext& context) : context_(context), policy_(context.getPrintingPolicy()) {
    policy_.SuppressUnwrittenScope = true;
    policy_.AnonymousTagLocations = false;
  }

  /// A wrapper is named after the lambdas that it was given, since they are the code that its user wrote.
  std::string name_of(QualType type) {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    const auto* instance = dyn_cast_if_present<ClassTemplateSpecializationDecl>(record);
    if (instance != nullptr && is_in_library(*instance) && instance->getName() == "with_offset")
      return name_of(instance->getTemplateArgs()[0].getAsType()) + " with an offset";
    lambda_list given;
    std::string own;
    if (record != nullptr && record->isLambda()) {
      const std::string function = function_around(*record, given);
      own = (!given.empty()     ? function
             : function.empty() ? "lambda"
                                : "lambda in " + function) +
            " (" + llvm::sys::path::filename(place_of(record->getLocation(), context_)).str() + ")";
    } else {
      find_lambdas(TemplateArgument(type), given);
      own = given.empty() ? type.getAsString(policy_)
                          : instance->getNameAsString() + spell(instance->getTemplateArgs().asArray(), given);
    }
    std::vector<std::string> names;
    for (const CXXRecordDecl* lambda : given) names.push_back(name_of(context_.getCanonicalTagType(lambda)));
    return names.empty() ? own : llvm::join(names, " and ") + " through " + own;
  }

private:
  using lambda_list = llvm::SmallSetVector<const CXXRecordDecl*, 2>;

  static void find_lambdas(const TemplateArgument& argument, lambda_list& found) {
    if (argument.getKind() == TemplateArgument::Pack) {
      for (const TemplateArgument& part : argument.pack_elements()) find_lambdas(part, found);
    }
    if (argument.getKind() != TemplateArgument::Type) return;
    const CXXRecordDecl* record = argument.getAsType().getNonReferenceType()->getAsCXXRecordDecl();
    if (record != nullptr && record->isLambda()) found.insert(record);
    if (const auto* instance = dyn_cast_if_present<ClassTemplateSpecializationDecl>(record)) {
      for (const TemplateArgument& part : instance->getTemplateArgs().asArray()) find_lambdas(part, found);
    }
  }

  /// In angle brackets, without those that hold lambdas, which join `given`.
  std::string spell(ArrayRef<TemplateArgument> arguments, lambda_list& given) const {
    std::string text;
    for (const TemplateArgument& argument : arguments) {
      for (const TemplateArgument& one :
           argument.getKind() == TemplateArgument::Pack ? argument.pack_elements() : argument) {
        lambda_list inside;
        find_lambdas(one, inside);
        given.insert_range(inside);
        if (!inside.empty()) continue;
        llvm::raw_string_ostream out(text);
        one.print(policy_, out << (text.empty() ? "" : ", "), /*IncludeType=*/false);
      }
    }
    if (text.size() > longest_arguments)
      text = text.substr(0, longest_arguments - 12) + "... " + format::digest::of(text).hex().substr(0, 6);
    return text.empty() ? "" : '<' + text + '>';
  }

  /// Such as `Grid<2>::solve<float>`, or nothing.
  std::string function_around(const CXXRecordDecl& lambda, lambda_list& given) const {
    std::string of_lambdas;
    for (const DeclContext* scope = lambda.getDeclContext(); scope != nullptr; scope = scope->getParent()) {
      const auto* function = dyn_cast<FunctionDecl>(scope);
      if (function == nullptr) continue;
      const TemplateArgumentList* list = function->getTemplateSpecializationArgs();
      std::string arguments = list != nullptr ? spell(list->asArray(), given) : "";
      const auto* method = dyn_cast<CXXMethodDecl>(function);
      if (method != nullptr && method->getParent()->isLambda()) {
        // A command group often takes `auto&`.
        if (arguments != "<sycl::handler>" && arguments != "<sycl::handler &>")
          of_lambdas.insert(0, arguments);
        continue;
      }
      std::string owner = method != nullptr ? method->getParent()->getNameAsString() : "";
      if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(function->getParent()))
        owner += spell(instance->getTemplateArgs().asArray(), given);
      return llvm::join_items("", owner, owner.empty() ? "" : "::", function->getNameAsString(), arguments,
                              of_lambdas);
    }
    return "";
  }

  const ASTContext& context_;
  PrintingPolicy policy_;
};

}  // namespace

std::string name_of_kernel(QualType type, const ASTContext& context) { return namer(context).name_of(type); }

}  // namespace spoke::plugin
