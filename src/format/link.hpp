// Finds the units that a kernel needs, from their manifests alone.
#pragma once

#include "format/job.hpp"

#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

namespace spoke::format {

struct linked_kernel {
  /// Its needs cover all that the kernel reaches, with nothing twice.
  kernel_description description;
  /// The kernel's own first.
  std::vector<const image*> images;
  std::vector<binding> bindings = {};
  std::vector<fused_part> parts = {};

  /// Equal for kernels that compile to the same code.
  digest identity() const;

  job job_for(target processor, variant promises) const;
};

class undefined_import : public std::runtime_error {
public:
  using runtime_error::runtime_error;
};

/// Null if the unit does not export it.
const exported_function* find_export(const image& unit, const std::string& symbol);

/// Gives the unit whose definition of a symbol an importer gets, or null.
using resolver = std::function<const image*(const image& importer, const std::string& symbol)>;

/// Lists the program's units. Only a kernel that calls through a pointer needs them.
using unit_lister = std::function<std::vector<const image*>()>;

/// Throws `undefined_import` if an import has no definition.
linked_kernel link(const kernel_description& kernel, const image& home, const resolver& resolve,
                   const unit_lister& all_units);

/// Among the units of one binary. As in the host's link, the first strong definition wins, or else the first.
linked_kernel link(const kernel_description& kernel, const image& home, std::span<const image> units);

}  // namespace spoke::format
