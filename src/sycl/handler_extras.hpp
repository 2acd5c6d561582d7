#pragma once

#include <sycl/kernel_bundle.hpp>

#include "backends/interface/native_launch.hpp"
#include "runtime/kernels/constant_values.hpp"

#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace sycl::detail {

/// What few command groups have, kept apart so that the rest do not pay for it.
struct handler_extras {
  /// Run on the host once the command has finished, as part of it.
  std::vector<std::function<void()>> afterwards;
  spoke::constant_values constants;
  std::optional<executable_bundle> bundle;
  /// From set_arg, by index. A buffer's argument gets its value when the kernel is launched.
  std::map<int, std::pair<spoke::backend::native_argument, spoke::buffer_access*>> arguments;
};

}  // namespace sycl::detail
