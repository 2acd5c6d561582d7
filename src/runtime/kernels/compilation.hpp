// From a variant of a kernel to its code, by way of the cache.
#pragma once

#include "format/link.hpp"
#include "support/kernel_cache.hpp"

namespace spoke {

/// Identifies the build of spoke-codegen without starting it.
const format::digest& codegen_identity();

/// For every variant's `stack_kb`.
std::uint32_t stack_kb();

format::digest key_of(const format::linked_kernel& kernel, const format::target& target,
                      const format::variant& promises);

std::optional<format::kernel_binary> find_compiled(const format::linked_kernel& kernel,
                                                   const format::target& target,
                                                   const format::variant& promises);

/// Holds all that it needs, so any thread may run it, even after the kernel's library has been closed.
class compilation {
public:
  compilation(const format::linked_kernel& kernel, const format::target& target,
              const format::variant& promises);

  /// Compiles only if neither this build of the program nor an earlier one has. Throws errc::build.
  format::kernel_binary run(bool is_background = false) const;

private:
  std::string reuse_or_compile(bool is_background) const;

  format::digest key_;
  format::job job_;
};

}  // namespace spoke
