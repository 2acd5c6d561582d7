// Kernel bundles. The code for a kernel depends on the shape of its launch, so it is generated then. A bundle
// in any state is a set of kernels with the values of their specialisation constants, and a device image is
// one kernel.
#pragma once

#include <spoke/ref.hpp>
#include <sycl/context.hpp>
#include <sycl/kernel.hpp>
#include <sycl/kernel_id.hpp>
#include <sycl/property_list.hpp>
#include <sycl/specialization_id.hpp>

#include <cstddef>
#include <type_traits>
#include <vector>

namespace sycl {

template <bundle_state State>
class device_image : detail::compared_by_identity<device_image<State>> {
public:
  device_image() = delete;

  bool has_kernel(const kernel_id& id) const noexcept { return id == kernel_; }
  bool has_kernel(const kernel_id& id, const device& target) const noexcept {
    return has_kernel(id) && sycl::is_compatible({id}, target);
  }

private:
  friend detail::backdoor;
  device_image(detail::backdoor, const kernel_id& id) : kernel_(id) {}
  const void* identity() const { return detail::backdoor::identity(kernel_); }

  kernel_id kernel_;
};

namespace detail {

/// All of a bundle that does not depend on its state.
class SPOKE_API bundle_base {
public:
  explicit bundle_base(spoke::ref<spoke::bundle> impl) noexcept : impl_(std::move(impl)) {}

  bool empty() const noexcept;
  backend get_backend() const noexcept;
  context get_context() const noexcept;
  std::vector<device> get_devices() const noexcept;
  std::vector<kernel_id> get_kernel_ids() const;

  bool has_kernel(const kernel_id& id) const noexcept;
  bool has_kernel(const kernel_id& id, const device& target) const noexcept;
  template <typename KernelName, typename... Device>
  bool has_kernel(const Device&... target) const noexcept {
    return has_kernel(get_kernel_id<KernelName>(), target...);
  }

  bool contains_specialization_constants() const noexcept;
  bool native_specialization_constant() const noexcept { return contains_specialization_constants(); }
  template <auto& SpecName>
  bool has_specialization_constant() const noexcept {
    return uses_constant(&SpecName);
  }
  template <auto& SpecName>
  constant_type<SpecName> get_specialization_constant() const {
    return constant_value<SpecName>(find_constant(&SpecName));
  }

protected:
  bool equals(const bundle_base& other) const;
  bool uses_constant(const void* id) const;
  const void* find_constant(const void* id) const;
  void set_constant(const void* id, const void* value, std::size_t bytes);
  kernel kernel_with(const kernel_id& id) const;
  template <bundle_state State>
  const std::vector<device_image<State>>& images() const;

private:
  friend backdoor;
  const void* identity() const;

  spoke::ref<spoke::bundle> impl_;
};

/// Each checks its arguments and throws errc::invalid as the public function of that name does.
SPOKE_API bundle_base get_bundle(const context&, const std::vector<device>&, const std::vector<kernel_id>&);
SPOKE_API bundle_base join(const std::vector<bundle_base>& bundles);
SPOKE_API bool has_bundle(const context&, const std::vector<device>&, const std::vector<kernel_id>&);
/// The kernels that at least one of the devices can run.
SPOKE_API std::vector<kernel_id> kernels_for(const std::vector<device>& devices);

}  // namespace detail

template <bundle_state State>
class kernel_bundle : public detail::bundle_base {
public:
  using device_image_iterator = const device_image<State>*;

  kernel_bundle() = delete;
  explicit kernel_bundle(const bundle_base& contents) : bundle_base(contents) {}

  template <bundle_state S = State, detail::when<S == bundle_state::executable> = 0>
  kernel get_kernel(const kernel_id& id) const {
    return kernel_with(id);
  }
  template <typename KernelName, bundle_state S = State, detail::when<S == bundle_state::executable> = 0>
  kernel get_kernel() const {
    return get_kernel(get_kernel_id<KernelName>());
  }

  template <auto& SpecName, bundle_state S = State, detail::when<S == bundle_state::input> = 0>
  void set_specialization_constant(detail::constant_type<SpecName> value) {
    set_constant(&SpecName, __builtin_addressof(value), sizeof value);
  }

  device_image_iterator begin() const { return images<State>().data(); }
  device_image_iterator end() const { return begin() + images<State>().size(); }

  friend bool operator==(const kernel_bundle& a, const kernel_bundle& b) { return a.equals(b); }
  friend bool operator!=(const kernel_bundle& a, const kernel_bundle& b) { return !a.equals(b); }
};

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices,
                                       const std::vector<kernel_id>& kernels) {
  return kernel_bundle<State>(detail::get_bundle(owner, devices, kernels));
}
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  return sycl::get_kernel_bundle<State>(owner, devices, detail::kernels_for(devices));
}
template <bundle_state State, typename Selector,
          detail::when<std::is_invocable_v<Selector&, const device_image<State>&>> = 0>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices,
                                       Selector selector) {
  std::vector<kernel_id> chosen;
  for (const kernel_id& id : detail::kernels_for(devices)) {
    const auto image = detail::backdoor::make<device_image<State>>(id);
    if (selector(image)) chosen.push_back(id);
  }
  return sycl::get_kernel_bundle<State>(owner, devices, chosen);
}
template <typename KernelName, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  return sycl::get_kernel_bundle<State>(owner, devices, {get_kernel_id<KernelName>()});
}

// The same for all of the context's devices.
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<kernel_id>& kernels) {
  return sycl::get_kernel_bundle<State>(owner, owner.get_devices(), kernels);
}
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner) {
  return sycl::get_kernel_bundle<State>(owner, owner.get_devices());
}
template <bundle_state State, typename Selector,
          detail::when<std::is_invocable_v<Selector&, const device_image<State>&>> = 0>
kernel_bundle<State> get_kernel_bundle(const context& owner, Selector selector) {
  return sycl::get_kernel_bundle<State>(owner, owner.get_devices(), selector);
}
template <typename KernelName, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner) {
  return sycl::get_kernel_bundle<KernelName, State>(owner, owner.get_devices());
}

template <bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<device>& devices,
                       const std::vector<kernel_id>& kernels) {
  return detail::has_bundle(owner, devices, kernels);
}
template <bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  const std::vector<kernel_id> kernels = detail::kernels_for(devices);
  return detail::has_bundle(owner, devices, kernels) && !kernels.empty();
}
template <typename KernelName, bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  return detail::has_bundle(owner, devices, {get_kernel_id<KernelName>()});
}
template <bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<kernel_id>& kernels) {
  return sycl::has_kernel_bundle<State>(owner, owner.get_devices(), kernels);
}
template <bundle_state State>
bool has_kernel_bundle(const context& owner) {
  return sycl::has_kernel_bundle<State>(owner, owner.get_devices());
}
template <typename KernelName, bundle_state State>
bool has_kernel_bundle(const context& owner) {
  return sycl::has_kernel_bundle<KernelName, State>(owner, owner.get_devices());
}

template <bundle_state State>
kernel_bundle<State> join(const std::vector<kernel_bundle<State>>& bundles) {
  return kernel_bundle<State>(detail::join({bundles.begin(), bundles.end()}));
}

namespace detail {
using input_bundle = kernel_bundle<bundle_state::input>;
using object_bundle = kernel_bundle<bundle_state::object>;
using executable_bundle = kernel_bundle<bundle_state::executable>;
}  // namespace detail

SPOKE_API detail::object_bundle compile(const detail::input_bundle& input, const std::vector<device>& devices,
                                        const property_list& = {});
SPOKE_API detail::object_bundle compile(const detail::input_bundle& input, const property_list& = {});

SPOKE_API detail::executable_bundle link(const std::vector<detail::object_bundle>& objects,
                                         const std::vector<device>& devices, const property_list& = {});
SPOKE_API detail::executable_bundle link(const std::vector<detail::object_bundle>& objects,
                                         const property_list& = {});
SPOKE_API detail::executable_bundle link(const detail::object_bundle& object,
                                         const std::vector<device>& devices, const property_list& = {});
SPOKE_API detail::executable_bundle link(const detail::object_bundle& object, const property_list& = {});

SPOKE_API detail::executable_bundle build(const detail::input_bundle& input,
                                          const std::vector<device>& devices, const property_list& = {});
SPOKE_API detail::executable_bundle build(const detail::input_bundle& input, const property_list& = {});

}  // namespace sycl

template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>> {
  std::size_t operator()(const sycl::detail::bundle_base& bundle) const noexcept {
    return sycl::detail::identity_hash()(bundle);
  }
};
template <sycl::bundle_state State>
struct std::hash<sycl::device_image<State>> : sycl::detail::identity_hash {};
