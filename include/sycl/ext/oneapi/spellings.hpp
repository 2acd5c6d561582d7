// DPC++'s names for things that SYCL 2020, or C, has too.
#pragma once

#include <sycl/atomic_ref.hpp>
#include <sycl/functional.hpp>
#include <sycl/half.hpp>
#include <sycl/multi_ptr.hpp>
#include <sycl/sub_group.hpp>

#include <type_traits>

namespace sycl::ext::oneapi {

using sycl::atomic_fence, sycl::atomic_ref, sycl::memory_order, sycl::memory_scope, sycl::sub_group;
using sycl::bit_and, sycl::bit_or, sycl::bit_xor, sycl::maximum, sycl::minimum, sycl::multiplies, sycl::plus;

namespace experimental {

template <typename... Args>
int printf(const char* format, Args... args) {
  // The format cannot be checked here, where it is no longer a literal.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wformat-security"
  return __builtin_printf(format,
                          static_cast<std::conditional_t<std::is_same_v<Args, half>, float, Args>>(args)...);
#pragma clang diagnostic pop
}

/// DPC++ once needed its formats declared so. The attribute moves nothing here.
template <typename... Args>
int printf(const __attribute__((opencl_constant)) char* format, Args... args) {
  // Only this kind of cast drops an address space.
  return experimental::printf((const char*)format, args...);
}

}  // namespace experimental
}  // namespace sycl::ext::oneapi

// sycl_ext_intel_usm_address_spaces. Both are parts of the global space, and no device here tells them apart.
namespace sycl::ext::intel {
template <typename T, access::decorated IsDecorated = access::decorated::legacy>
using device_ptr = global_ptr<T, IsDecorated>;
template <typename T, access::decorated IsDecorated = access::decorated::legacy>
using host_ptr = global_ptr<T, IsDecorated>;
}  // namespace sycl::ext::intel
