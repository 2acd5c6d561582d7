// Gives each kernel its name, its place and its attributes.
#pragma once

#include "format/image.hpp"

#include <clang/Basic/SourceLocation.h>

#include <vector>

namespace clang {
class ASTContext;
class FunctionDecl;
class Sema;
}  // namespace clang

namespace spoke::plugin {

/// What spoke++ makes of DPC++'s flags.
struct options {
  std::uint32_t sub_group_size = 0;
  bool as_dpcpp = false;
};

struct described_kernel {
  /// An instance of spoke::kernel_entry.
  clang::FunctionDecl* entry;
  /// Of the user's function.
  clang::SourceLocation place;
  format::kernel_description description;
};

/// In the order of their instantiation. Also checks what they capture.
std::vector<described_kernel> describe_kernels(clang::Sema& sema, const options& given);

/// Hands the description on to the IR, if Clang has yet to emit the entry.
void annotate(const described_kernel& kernel);

/// `file:line`.
std::string place_of(clang::SourceLocation location, const clang::ASTContext& context);

}  // namespace spoke::plugin
