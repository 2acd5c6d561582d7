#pragma once

#include <sycl/device.hpp>
#include <sycl/exception.hpp>
#include <sycl/platform.hpp>
#include <sycl/property_list.hpp>

#include <vector>

namespace sycl {

class SPOKE_API context : public detail::property_holder, detail::compared_by_identity<context> {
public:
  explicit context(const property_list& properties = {}) : context(device(), properties) {}
  explicit context(const async_handler& handler, const property_list& properties = {})
      : context(device(), handler, properties) {}
  explicit context(const device& only, const property_list& properties = {});
  explicit context(const device& only, const async_handler& handler, const property_list& properties = {});
  explicit context(const platform& all, const property_list& properties = {});
  explicit context(const platform& all, const async_handler& handler, const property_list& properties = {});
  explicit context(const std::vector<device>& devices, const property_list& properties = {});
  explicit context(const std::vector<device>& devices, const async_handler& handler,
                   const property_list& properties = {});

  backend get_backend() const noexcept { return get_platform().get_backend(); }
  platform get_platform() const { return get_info<info::context::platform>(); }
  std::vector<device> get_devices() const;

  template <typename Param>
  typename Param::return_type get_info() const {
    return Param::query(*impl_);
  }

private:
  friend detail::backdoor;
  context(detail::backdoor, spoke::context& impl) : property_holder({}), impl_(&impl) {}
  const void* identity() const { return impl_.get(); }

  spoke::ref<spoke::context> impl_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::context> : sycl::detail::identity_hash {};
