#pragma once

#include "runtime/kernels/kernel.hpp"

namespace spoke {

/// Adds to the profile an estimate of the launch that this thread records next, if one can be made.
void record_work(const kernel& source, device& target, const loaded_variant& code, const launch_shape& shape,
                 std::span<const std::byte> closure);

}  // namespace spoke
