#pragma once

#include <clang/AST/ASTContext.h>

#include <string>

namespace spoke::plugin {

/// What people see for the kernel that this type names. Kernels that a template makes get different names.
std::string name_of_kernel(clang::QualType type, const clang::ASTContext& context);

}  // namespace spoke::plugin
