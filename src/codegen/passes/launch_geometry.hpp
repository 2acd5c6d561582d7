#pragma once

#include "codegen/core/kernel_module.hpp"

#include <array>
#include <cstdint>

namespace spoke::codegen {

/// Gives every position builtin a constant axis, by choosing among three calls where the axis is computed.
void fix_axes(kernel_module&);

/// Turns the sizes that the variant or the kernel's attributes fix into constants, and gives every other
/// position builtin the range of what it returns. Assumes constant axes.
void apply_launch_geometry(kernel_module&);

/// 0 if the target decides later.
std::uint32_t known_sub_group_width(const format::job&);

/// By axis, from the variant or from the kernel's attributes; 0 if it is not known.
std::array<std::uint32_t, 3> known_local_size(const format::job&);

}  // namespace spoke::codegen
