#pragma once

#include "backends/level_zero/driver.hpp"
#include "backends/spirv/device.hpp"

namespace spoke::backend::level_zero {

/// What only this backend needs to know of a device.
struct hardware {
  ze_driver_handle_t driver;
  ze_device_handle_t device;
  /// The group of engines that runs kernels.
  std::uint32_t compute_group = 0;
  std::size_t longest_pattern = 1;
  axis_sizes max_groups{};
  /// The clock's ticks in a second, and the bits of it that count.
  std::uint64_t clock_rate = 1;
  std::uint64_t clock_mask = 0;
};

/// Fills in the rest of `gpu` from its two handles.
spirv::description describe(hardware& gpu);

/// Such as `1.3`.
std::string api_version_of(ze_driver_handle_t driver);

}  // namespace spoke::backend::level_zero
