#pragma once

#include <spoke/builtins.hpp>
#include <sycl/ext/oneapi/properties.hpp>

#include <cstddef>

namespace sycl::ext::oneapi::experimental {

struct work_group_scratch_size : sycl::detail::property_key<sycl::detail::key_order::scratch_size> {
  using key_t = work_group_scratch_size;

  constexpr work_group_scratch_size(std::size_t bytes) : value(bytes), size(bytes) {}

  friend constexpr bool operator==(work_group_scratch_size a, work_group_scratch_size b) {
    return a.value == b.value;
  }
  friend constexpr bool operator!=(work_group_scratch_size a, work_group_scratch_size b) { return !(a == b); }

  std::size_t value;
  /// DPC++'s name for `value`.
  std::size_t size;
};
using work_group_scratch_size_key = work_group_scratch_size;

/// The work-group's scratch memory, aligned to 16 bytes. The launch must give its size.
inline void* get_work_group_scratch_memory() { return __spoke_scratch(); }

}  // namespace sycl::ext::oneapi::experimental
