#include "plugin/kernel_matching.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>

#include <deque>

using namespace clang;

namespace spoke::plugin {
namespace {

/// The usual numbers count the lambdas of a function, and one pass may skip some.
UnsignedOrNone line_of_lambda(ASTContext& context, const NamedDecl* declaration) {
  const auto* record = dyn_cast<CXXRecordDecl>(declaration);
  if (record == nullptr || !record->isLambda()) return std::nullopt;
  return context.getSourceManager().getPresumedLineNumber(record->getLocation()) + 1;
}

QualType template_argument(const described_kernel& kernel, unsigned index) {
  return kernel.entry->getTemplateSpecializationArgs()->get(index).getAsType();
}
QualType closure_of(const described_kernel& kernel) { return template_argument(kernel, 2); }

/// Kernels with equal keys are paired in order. With `by_name`, their function objects may be of any type.
std::map<std::string, std::deque<described_kernel*>> group(ArrayRef<described_kernel*> kernels,
                                                           bool by_name) {
  std::map<std::string, std::deque<described_kernel*>> groups;
  if (kernels.empty()) return groups;
  ASTContext& context = kernels.front()->entry->getASTContext();
  const std::unique_ptr<MangleContext> mangler(
      ItaniumMangleContext::create(context, context.getDiagnostics(), line_of_lambda));
  for (described_kernel* kernel : kernels) {
    std::string key;
    llvm::raw_string_ostream out(key);
    if (by_name) {
      mangler->mangleCanonicalTypeName(template_argument(*kernel, 1), out);
      out << kernel->entry->getTemplateSpecializationArgs()->get(0).getAsIntegral();
    } else {
      mangler->mangleName(kernel->entry, out);
    }
    groups[key].push_back(kernel);
  }
  return groups;
}

template <unsigned Length>
DiagnosticBuilder error(const described_kernel& kernel, SourceLocation place, const char (&message)[Length]) {
  DiagnosticsEngine& diagnostics = kernel.entry->getASTContext().getDiagnostics();
  return diagnostics.Report(place, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, message))
         << kernel.description.name;
}

void report_difference(const matched_kernel& pair, const conversion::difference& fault) {
  error(*pair.host, fault.host_place.isValid() ? fault.host_place : pair.host->place,
        "kernel '%0' changes with __SYCL_DEVICE_ONLY__: '%1' is %2 without the macro, but %3 with it, at %4. "
        "Give both passes the same captures and members")
      << StringRef(fault.path).drop_front(fault.path.starts_with("function.") ? std::size("function") : 0)
      << fault.in_host_pass << fault.in_device_pass
      << place_of(fault.device_place.isValid() ? fault.device_place : pair.device->place,
                  pair.device->entry->getASTContext());
}

}  // namespace

std::vector<matched_kernel> match_kernels(std::vector<described_kernel>& host,
                                          std::vector<described_kernel>& device) {
  auto host_left = llvm::to_vector(llvm::make_pointer_range(host));
  auto device_left = llvm::to_vector(llvm::make_pointer_range(device));
  std::vector<matched_kernel> pairs;
  for (const bool by_name : {false, true}) {
    auto candidates = group(device_left, by_name);
    for (const auto& [key, wanted] : group(host_left, by_name)) {
      const std::deque<described_kernel*>& found = candidates[key];
      if (found.size() != wanted.size()) continue;
      for (const auto [from_host, from_device] : llvm::zip(wanted, found)) {
        pairs.emplace_back(from_host, from_device);
        llvm::erase(host_left, from_host);
        llvm::erase(device_left, from_device);
      }
    }
  }
  for (const described_kernel* alone : host_left) {
    error(*alone, alone->place,
          "kernel '%0' does not exist when __SYCL_DEVICE_ONLY__ is defined%select{|, where the kernel at %2 "
          "does "
          "instead}1. Test the macro inside the kernel, or give both forms one kernel name")
        << !device_left.empty() << (device_left.empty() ? "" : device_left.front()->description.location);
  }
  if (pairs.empty()) return pairs;
  llvm::sort(pairs, [](const matched_kernel& a, const matched_kernel& b) { return a.host < b.host; });
  layout_comparer comparer(host.front().entry->getASTContext(), device.front().entry->getASTContext());
  for (matched_kernel& pair : pairs) {
    conversion found = comparer.compare(closure_of(*pair.host), closure_of(*pair.device));
    if (found.fault) report_difference(pair, *found.fault);
    pair.moves = std::move(found.moves);
  }
  return pairs;
}

}  // namespace spoke::plugin
