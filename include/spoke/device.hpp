// Devices as the programming models see them. A device lives until the process ends.
#pragma once

#include <spoke/api.hpp>
#include <sycl/aspect.hpp>
#include <sycl/info/enums.hpp>
#include <sycl/memory_model.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace spoke {

class device;

/// A size for each axis, the fastest first.
using axis_sizes = std::array<std::size_t, 3>;

// `device_info::max_work_group_size(d)` and so on. Any thread may call them.
namespace device_info {
#define SPOKE_DEVICE_PROPERTY(name, type, when) SPOKE_API type name(const device&);
#include <spoke/device_properties.def>
#undef SPOKE_DEVICE_PROPERTY
}  // namespace device_info

SPOKE_API bool has_aspect(const device&, sycl::aspect) noexcept;
SPOKE_API sycl::backend backend_of(const device&) noexcept;

/// Lets an NVIDIA GPU run kernels that require sub-groups narrower than the one size that it lists.
SPOKE_API void allow_narrow_sub_groups() noexcept;

/// The device that SPOKE_DEVICE names or, if it is unset, the best GPU or else the CPU.
SPOKE_API device& default_device();

/// Every usable device, the default first.
SPOKE_API const std::vector<device*>& all_devices();

}  // namespace spoke
