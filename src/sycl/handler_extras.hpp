#pragma once

#include <sycl/kernel_bundle.hpp>

#include "runtime/constant_values.hpp"

#include <functional>
#include <optional>
#include <vector>

namespace sycl::detail {

/// What few command groups have, kept apart so that the rest do not pay for it.
struct handler_extras {
  /// Run on the host once the command has finished, as part of it.
  std::vector<std::function<void()>> afterwards;
  spoke::constant_values constants;
  std::optional<executable_bundle> bundle;
};

}  // namespace sycl::detail
