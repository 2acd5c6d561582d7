// sycl_khr_work_item_queries: the caller's position, from anywhere in an nd_range kernel.
#pragma once

#include <sycl/nd_item.hpp>

namespace sycl::khr {

/// It does not know the deprecated offset of the nd_range.
template <int Dimensions>
nd_item<Dimensions> this_nd_item() noexcept {
  return nd_item<Dimensions>(detail::internal);
}

template <int Dimensions>
group<Dimensions> this_group() noexcept {
  return group<Dimensions>(detail::internal);
}

inline sycl::sub_group this_sub_group() noexcept { return sycl::sub_group(detail::internal); }

}  // namespace sycl::khr
