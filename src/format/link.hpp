// Finds the units that a kernel needs, from their manifests alone.
#pragma once

#include "format/image.hpp"

#include <span>
#include <stdexcept>
#include <vector>

namespace spoke::format {

struct linked_kernel {
  /// Its needs cover all that the kernel reaches, with nothing twice.
  kernel_description description;
  /// The kernel's own first.
  std::vector<const image*> images;

  /// Equal for kernels that compile to the same code.
  digest identity() const;
};

class undefined_import : public std::runtime_error {
public:
  using runtime_error::runtime_error;
};

/// Each import comes from the first of `units` that exports it. Throws `undefined_import` if none does.
linked_kernel link(const kernel_description& kernel, const image& home, std::span<const image* const> units);

}  // namespace spoke::format
