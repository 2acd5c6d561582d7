#pragma once

#include <spoke/call_site.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/info/descriptors.hpp>

#include <cstdint>
#include <utility>
#include <vector>

namespace sycl {

class SPOKE_API event : detail::compared_by_identity<event> {
public:
  /// Already complete, and equal only to its copies.
  event() noexcept;

  backend get_backend() const noexcept;
  /// The events that the command is still held back for.
  std::vector<event> get_wait_list();

  void wait(spoke::call_site site = spoke::call_site::here()) const;
  void wait_and_throw(spoke::call_site site = spoke::call_site::here()) const;
  static void wait(const std::vector<event>& events, spoke::call_site site = spoke::call_site::here());
  static void wait_and_throw(const std::vector<event>& events,
                             spoke::call_site site = spoke::call_site::here());

  template <typename Param>
  typename Param::return_type get_info() const {
    return Param::query(impl_.get());
  }
  template <typename Param>
  typename Param::return_type get_profiling_info() const {
    return Param::query(impl_.get());
  }

private:
  friend detail::backdoor;
  event(detail::backdoor, spoke::ref<spoke::event> impl) : impl_(std::move(impl)) {}
  const void* identity() const { return impl_ ? impl_.get() : reinterpret_cast<const void*>(serial_); }

  spoke::ref<spoke::event> impl_;
  /// Tells apart events that stand for no command. It is odd, unlike an address.
  std::uintptr_t serial_ = 0;
};

}  // namespace sycl

template <>
struct std::hash<sycl::event> : sycl::detail::identity_hash {};
