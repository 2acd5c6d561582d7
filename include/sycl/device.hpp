#pragma once

#include <spoke/device.hpp>
#include <sycl/aspect.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/ext/oneapi/device_architecture.hpp>
#include <sycl/info/descriptors.hpp>

#include <functional>
#include <string>
#include <type_traits>
#include <vector>

namespace sycl {

namespace detail {

template <typename Selector>
using when_selector = when<std::is_invocable_r_v<int, const Selector&, const device&>>;

/// The first device with the highest score. Throws errc::runtime if every score is negative.
SPOKE_API spoke::device& select_device(int (*score)(const device&));
SPOKE_API spoke::device& select_device(int (*score)(const void* selector, const device&),
                                       const void* selector);

/// The function that one of SYCL 1.2.1's selector classes stands for.
template <typename Selector>
inline constexpr int (*standard_score)(const device&) = nullptr;

template <typename Selector, when<std::is_class_v<Selector>> = 0>
spoke::device& select_device(const Selector& selector) {
  if (int (*const score)(const device&) = standard_score<Selector>) return select_device(score);
  return select_device(
      [](const void* erased, const device& d) -> int { return (*static_cast<const Selector*>(erased))(d); },
      &selector);
}

/// A function that takes its device by value, or that returns another type than int.
template <typename Result, typename Device>
spoke::device& select_device(Result (*score)(Device)) {
  return select_device([score](const device& candidate) -> int { return score(candidate); });
}

}  // namespace detail

namespace ext::oneapi {
enum class peer_access : int { access_supported, atomics_supported };
}

class SPOKE_API device : detail::compared_by_identity<device> {
public:
  device() : impl_(&spoke::default_device()) {}
  template <typename Selector, detail::when_selector<Selector> = 0>
  explicit device(const Selector& selector) : impl_(&detail::select_device(selector)) {}

  backend get_backend() const noexcept { return spoke::backend_of(*impl_); }
  bool is_cpu() const { return has(aspect::cpu); }
  bool is_gpu() const { return has(aspect::gpu); }
  bool is_accelerator() const { return has(aspect::accelerator); }
  platform get_platform() const;

  template <typename Param>
  typename Param::return_type get_info() const {
    return Param::query(*impl_);
  }
  bool has(aspect wanted) const { return spoke::has_aspect(*impl_, wanted); }
  bool has_extension(const std::string& /*extension*/) const { return false; }

  bool ext_oneapi_architecture_is(ext::oneapi::experimental::architecture wanted) const {
    return get_info<ext::oneapi::experimental::info::device::architecture>() == wanted;
  }

  bool ext_oneapi_architecture_is(ext::oneapi::experimental::arch_category wanted) const {
    return detail::is_in_category(get_info<ext::oneapi::experimental::info::device::architecture>(), wanted);
  }

  bool ext_oneapi_can_access_peer(
      const device& peer, ext::oneapi::peer_access kind = ext::oneapi::peer_access::access_supported) const;
  void ext_oneapi_enable_peer_access(const device& peer) const;
  void ext_oneapi_disable_peer_access(const device& peer) const;

  /// No device can be partitioned, so these throw errc::feature_not_supported.
  template <info::partition_property>
  std::vector<device> create_sub_devices(std::size_t /*count*/) const {
    refuse_partition();
  }
  template <info::partition_property>
  std::vector<device> create_sub_devices(const std::vector<std::size_t>& /*counts*/) const {
    refuse_partition();
  }
  template <info::partition_property>
  std::vector<device> create_sub_devices(info::partition_affinity_domain /*domain*/) const {
    refuse_partition();
  }

  /// The default device comes first.
  static std::vector<device> get_devices(info::device_type type = info::device_type::all);

private:
  friend detail::backdoor;
  device(detail::backdoor, spoke::device& impl);
  const void* identity() const { return impl_; }
  [[noreturn]] void refuse_partition() const;

  spoke::device* impl_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::device> : sycl::detail::identity_hash {};
