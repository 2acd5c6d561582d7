#pragma once

#include <spoke/api.hpp>
#include <spoke/kernel.hpp>
#include <sycl/detail/handle.hpp>

#include <vector>

namespace sycl {

class device;

class SPOKE_API kernel_id : detail::compared_by_identity<kernel_id> {
public:
  kernel_id() = delete;

  const char* get_name() const noexcept;

private:
  friend detail::backdoor;
  kernel_id(detail::backdoor, spoke::kernel_slot& impl) : impl_(&impl) {}
  const void* identity() const { return impl_->anchor; }

  spoke::kernel_slot* impl_;
};

namespace detail {
/// Throws errc::runtime if no loaded kernel has that name.
SPOKE_API kernel_id find_kernel(const void* anchor, const char* caller);
}  // namespace detail

template <typename KernelName>
kernel_id get_kernel_id() {
  return detail::find_kernel(&spoke::name_anchor<KernelName>, __PRETTY_FUNCTION__);
}

/// Those of the program and of the libraries that it has loaded.
SPOKE_API std::vector<kernel_id> get_kernel_ids();

SPOKE_API bool is_compatible(const std::vector<kernel_id>& kernels, const device& target);

template <typename KernelName>
bool is_compatible(const device& target) {
  return sycl::is_compatible({get_kernel_id<KernelName>()}, target);
}

}  // namespace sycl

template <>
struct std::hash<sycl::kernel_id> : sycl::detail::identity_hash {};
