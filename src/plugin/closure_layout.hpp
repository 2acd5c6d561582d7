// Compares a kernel's closure as the host pass lays it out with the same closure in the device pass.
#pragma once

#include "plugin/device_pass_module.hpp"

#include <clang/AST/ASTContext.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace spoke::plugin {

/// How to make the device pass's object from the host's.
struct conversion {
  /// Absent if the bytes are right as they are.
  std::optional<std::vector<byte_move>> moves;

  /// What cannot be mended.
  struct difference {
    /// The members that lead to it, as in `grid.cells`.
    std::string path;
    std::string in_host_pass;
    std::string in_device_pass;
    clang::SourceLocation host_place = {};
    clang::SourceLocation device_place = {};
  };
  std::optional<difference> fault;
};

/// A lambda may capture less in the device pass, or in another order, unless the kernel reaches it through a
/// pointer. All else must agree in name, offset and type.
class layout_comparer {
public:
  layout_comparer(const clang::ASTContext& host, const clang::ASTContext& device)
      : host_(host), device_(device) {}

  conversion compare(clang::QualType host, clang::QualType device);

private:
  conversion compare_in_place(clang::QualType host, clang::QualType device);
  conversion compare_records(const clang::CXXRecordDecl& host, const clang::CXXRecordDecl& device);

  const clang::ASTContext& host_;
  const clang::ASTContext& device_;
  std::map<std::pair<const clang::Decl*, const clang::Decl*>, conversion> known_;
};

}  // namespace spoke::plugin
