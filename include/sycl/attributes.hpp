// SYCL_EXTERNAL, and what the kernel attributes become.
//
// Clang lets no plugin define an attribute that may follow a lambda's parameters. So Spoke's plugin takes
// [[sycl::reqd_work_group_size(8, 8)]] out of the token stream, and starts the function's body with
//   static_assert(::sycl::detail::attribute::reqd_work_group_size(8, 8));
// which Clang checks and instantiates like any other code, and which the plugin then reads.
#pragma once

#include <spoke/builtins.hpp>
#include <sycl/aspect.hpp>

#include <type_traits>

#define SYCL_EXTERNAL SPOKE_EXTERNAL

// clang-tidy loads no plugins.
#ifdef __clang_analyzer__
#pragma clang diagnostic ignored "-Wunknown-attributes"
#endif

namespace sycl::detail::attribute {

/// Holds a negative int and the largest size_t alike.
using size_argument = __int128_t;

constexpr bool reqd_work_group_size(size_argument x, size_argument y = 1, size_argument z = 1) {
  return x > 0 && y > 0 && z > 0;
}

constexpr bool work_group_size_hint(size_argument x, size_argument y = 1, size_argument z = 1) {
  return reqd_work_group_size(x, y, z);
}

constexpr bool reqd_sub_group_size(size_argument size) { return size > 0; }

template <typename... Aspects>
constexpr bool device_has(Aspects... /*aspects*/) {
  return (std::is_same_v<Aspects, aspect> && ...);
}

}  // namespace sycl::detail::attribute
