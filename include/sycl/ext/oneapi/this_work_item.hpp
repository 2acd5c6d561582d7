// sycl_ext_oneapi_free_function_queries: the caller's position, from anywhere in an nd_range kernel.
#pragma once

#include <sycl/nd_item.hpp>

#define SYCL_EXT_ONEAPI_FREE_FUNCTION_QUERIES 1

namespace sycl::ext::oneapi {
namespace this_work_item {

/// It does not know the deprecated offset of the nd_range.
template <int Dimensions>
nd_item<Dimensions> get_nd_item() noexcept {
  return nd_item<Dimensions>(sycl::detail::internal);
}

template <int Dimensions>
group<Dimensions> get_work_group() noexcept {
  return group<Dimensions>(sycl::detail::internal);
}

inline sycl::sub_group get_sub_group() noexcept { return sycl::sub_group(sycl::detail::internal); }

}  // namespace this_work_item

// Their earlier names.
namespace experimental {

template <int Dimensions>
nd_item<Dimensions> this_nd_item() noexcept {
  return this_work_item::get_nd_item<Dimensions>();
}

template <int Dimensions>
group<Dimensions> this_group() noexcept {
  return this_work_item::get_work_group<Dimensions>();
}

inline sycl::sub_group this_sub_group() noexcept { return this_work_item::get_sub_group(); }

}  // namespace experimental
}  // namespace sycl::ext::oneapi
