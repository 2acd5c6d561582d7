#pragma once

#include <spoke/ref.hpp>
#include <sycl/context.hpp>
#include <sycl/kernel_id.hpp>

#include <utility>

namespace spoke {
SPOKE_DECLARE_COUNTED(bundle);
}

namespace sycl {

template <bundle_state State>
class kernel_bundle;

namespace detail {
struct native_kernel;
}

/// A kernel of an executable bundle, for queries, or one from make_kernel, to launch.
class SPOKE_API kernel : detail::compared_by_identity<kernel> {
public:
  kernel() = delete;

  backend get_backend() const noexcept { return get_context().get_backend(); }
  context get_context() const;
  kernel_bundle<bundle_state::executable> get_kernel_bundle() const;

  template <typename Param>
  typename Param::return_type get_info() const {
    return Param::query(detail::backdoor::impl(id_));
  }
  template <typename Param>
  typename Param::return_type get_info(const device& target) const {
    return Param::query(on(target));
  }

private:
  friend detail::backdoor;
  friend detail::native_kernel;
  kernel(detail::backdoor, spoke::ref<spoke::bundle> impl, const kernel_id& id)
      : impl_(std::move(impl)), id_(id) {}
  const void* identity() const { return detail::backdoor::identity(id_); }
  /// Throws errc::invalid if the device cannot run it.
  spoke::device_kernel& on(const device& target) const;

  spoke::ref<spoke::bundle> impl_;
  kernel_id id_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::kernel> : sycl::detail::identity_hash {};
