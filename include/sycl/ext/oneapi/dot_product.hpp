// sycl_ext_oneapi_dot_accumulate: the sum of the products of four pairs of bytes.
#pragma once

#include <sycl/bit_cast.hpp>
#include <sycl/vec.hpp>

namespace sycl::ext::oneapi {

#define SPOKE_DOT_ACC(A, B)                                                                            \
  inline std::int32_t dot_acc(vec<std::A##8_t, 4> a, vec<std::B##8_t, 4> b, std::int32_t c) noexcept { \
    return static_cast<std::int32_t>(                                                                  \
        static_cast<std::uint32_t>(c) +                                                                \
        static_cast<std::uint32_t>(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]));            \
  }                                                                                                    \
  inline std::int32_t dot_acc(std::A##32_t a, std::B##32_t b, std::int32_t c) noexcept {               \
    return dot_acc(sycl::bit_cast<vec<std::A##8_t, 4>>(a), sycl::bit_cast<vec<std::B##8_t, 4>>(b), c); \
  }
SPOKE_DOT_ACC(int, int)
SPOKE_DOT_ACC(int, uint)
SPOKE_DOT_ACC(uint, int)
SPOKE_DOT_ACC(uint, uint)
#undef SPOKE_DOT_ACC

}  // namespace sycl::ext::oneapi
