#pragma once

#include <sycl/device.hpp>

#include <string>
#include <vector>

namespace sycl {

/// One for each driver that has devices.
class SPOKE_API platform : detail::compared_by_identity<platform> {
public:
  platform() : platform(device().get_platform()) {}
  template <typename Selector, detail::when_selector<Selector> = 0>
  explicit platform(const Selector& selector) : platform(device(selector).get_platform()) {}

  backend get_backend() const noexcept;
  std::vector<device> get_devices(info::device_type type = info::device_type::all) const;

  template <typename Param>
  typename Param::return_type get_info() const {
    return Param::query(*impl_);
  }
  bool has(aspect wanted) const;
  bool has_extension(const std::string& /*extension*/) const { return false; }

  /// The context of every queue that is not given one.
  context khr_get_default_context() const;
  context ext_oneapi_get_default_context() const;

  /// The default device's comes first.
  static std::vector<platform> get_platforms();

private:
  friend detail::backdoor;
  platform(detail::backdoor, spoke::platform& impl) : impl_(&impl) {}
  const void* identity() const { return impl_; }

  spoke::platform* impl_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::platform> : sycl::detail::identity_hash {};
