// Variables with one copy on each device. Any thread may call.
#pragma once

#include "runtime/kernels/images.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace spoke {

class device;

/// The device's copy of the host's object. It is made on first use, and lasts until the process ends.
std::byte* device_copy_of(const void* variable, std::size_t bytes, device& target);

/// The closure as the kernel expects it, with the addresses of its device variables at the end.
std::vector<std::byte> with_device_addresses(const linked_kernel& kernel, std::span<const std::byte> closure,
                                             device& target);

}  // namespace spoke
