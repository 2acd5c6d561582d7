// DPC++'s names for SPIR-V's shuffles, which code that was migrated from CUDA calls under __SPIR__.
// Only some of a sub-group need make the call.
#pragma once

#include <spoke/segments.hpp>

#include <cstdint>

#define __SYCL_CONVERGENT__
#define __SYCL_EXPORT

namespace __spv {
struct Scope {
  enum Flag : std::uint32_t { Subgroup = 3 };
};
}  // namespace __spv

template <typename T>
T __spirv_GroupNonUniformShuffle(__spv::Scope::Flag /*scope*/, T x, unsigned from_lane) noexcept {
  return spoke::shuffle_in_segment(x, from_lane % __spoke_sub_group_width(), 0);
}

#define SPOKE_SHUFFLE(name, op)                                                                      \
  template <typename T>                                                                              \
  T __spirv_GroupNonUniformShuffle##name(__spv::Scope::Flag scope, T x, unsigned operand) noexcept { \
    return __spirv_GroupNonUniformShuffle(scope, x, __spoke_sub_group_lane() op operand);            \
  }
SPOKE_SHUFFLE(Up, -)
SPOKE_SHUFFLE(Down, +)
SPOKE_SHUFFLE(Xor, ^)
#undef SPOKE_SHUFFLE
