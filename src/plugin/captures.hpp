// What a kernel's function object may hold.
#pragma once

#include <clang/AST/Decl.h>
#include <clang/Sema/Sema.h>

namespace spoke::plugin {

/// That of a member, or of the variable that a lambda's member captures.
std::string name_of(const clang::FieldDecl& field);

/// The outermost namespace around a declaration, or empty.
llvm::StringRef namespace_of(const clang::Decl& declaration);

/// Whether it belongs to code that wraps the user's function, or is called by it.
bool is_in_library(const clang::Decl& declaration);

/// Refuses each member of a SYCL kernel's closure, at any depth, that would lead a device to the host's
/// memory. With `as_dpcpp`, `this` is refused only where DPC++ does so: if the kernel's own lambda captures
/// it unasked.
void check_captures(clang::Sema& sema, const clang::CXXRecordDecl& closure, bool as_dpcpp);

/// Kokkos lets a functor hold anything, so its lambda's likely mistakes are only warnings.
void warn_about_captures(const clang::FunctionDecl& function);

}  // namespace spoke::plugin
