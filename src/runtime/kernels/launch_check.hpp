// The synchronous errors of a kernel launch.
#pragma once

#include <spoke/kernel.hpp>

#include "format/launch_abi.hpp"

#include <cstddef>
#include <optional>

namespace spoke {

class device;
class kernel;

/// The local memory that a command group asks for.
struct local_memory_request {
  std::size_t accessor_bytes = 0;
  bool accessor_captured = false;
  /// No size is not the same as size 0.
  std::optional<std::size_t> scratch_bytes;
};

/// Throws errc::kernel_not_supported if the device lacks an aspect or a size that the kernel requires.
void check_support(const kernel& source, const device& target);

/// Throws what SYCL prescribes for a bad launch. Returns nothing if the launch is valid but empty.
std::optional<format::launch_parameters> check_launch(const kernel& source, const device& target,
                                                      const launch_shape& shape,
                                                      const local_memory_request& local);

}  // namespace spoke
