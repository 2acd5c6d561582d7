// Codegen's two ways to fail. Each writes to standard error, which the runtime puts in a sycl::exception, and
// exits.
#pragma once

#include <llvm/ADT/Twine.h>
#include <llvm/Support/Error.h>

#include <source_location>

namespace spoke::codegen {

/// The input cannot be compiled. The message names the cause and the way out.
[[noreturn]] void refuse(const llvm::Twine& message);

/// One of Spoke's own invariants does not hold.
[[noreturn]] void internal_error(const llvm::Twine& message);

/// Ends in an internal error unless `holds`. It is never compiled out: a kernel is better refused than wrong.
void invariant(bool holds, const llvm::Twine& claim,
               std::source_location where = std::source_location::current());

/// The value, or a refusal that says what was being done.
template <typename T>
T value_or_refuse(llvm::Expected<T> result, const llvm::Twine& doing) {
  if (!result) refuse("cannot " + doing + ": " + llvm::toString(result.takeError()));
  return std::move(*result);
}

}  // namespace spoke::codegen
