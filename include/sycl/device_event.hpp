// Asynchronous copies between global and local memory, and the event that waits for them.
#pragma once

#include <spoke/position.hpp>
#include <sycl/detail/index_array.hpp>
#include <sycl/multi_ptr.hpp>

#include <cstddef>

namespace sycl {

/// Each work-item has copied its share by the time that it holds an event, so waiting is a barrier.
class device_event {
public:
  explicit device_event(detail::internal_t) noexcept {}

  void wait() noexcept { __spoke_group_barrier(spoke::scope::work_group); }
};

namespace detail {

/// The members that nd_item and group have in common.
class group_copies {
public:
  template <typename To, access::decorated ToDecorated, typename From, access::decorated FromDecorated>
  device_event async_work_group_copy(local_ptr<To, ToDecorated> dest, global_ptr<From, FromDecorated> src,
                                     std::size_t count, std::size_t src_stride = 1) const noexcept {
    return copy<To>(dest.get(), 1, src.get(), src_stride, count);
  }
  template <typename To, access::decorated ToDecorated, typename From, access::decorated FromDecorated>
  device_event async_work_group_copy(global_ptr<To, ToDecorated> dest, local_ptr<From, FromDecorated> src,
                                     std::size_t count, std::size_t dest_stride = 1) const noexcept {
    return copy<To>(dest.get(), dest_stride, src.get(), 1, count);
  }

  template <typename... Events>
  void wait_for(Events...) const noexcept {
    device_event(internal).wait();
  }

private:
  template <typename T>
  static device_event copy(T* to, std::size_t to_stride, const T* from, std::size_t from_stride,
                           std::size_t count) noexcept {
    for (std::size_t i = spoke::local_rank(); i < count; i += spoke::local_count())
      to[i * to_stride] = from[i * from_stride];
    return device_event(internal);
  }
};

}  // namespace detail
}  // namespace sycl
