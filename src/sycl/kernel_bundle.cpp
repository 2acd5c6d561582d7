#include "runtime/devices/context.hpp"
#include "runtime/kernels/kernel.hpp"
#include "support/error.hpp"
#include "sycl/bundle.hpp"

#include <algorithm>

namespace spoke {

SPOKE_DEFINE_COUNTED(bundle)

bundle::bundle(sycl::context owner, std::vector<sycl::device> devices, std::vector<sycl::kernel_id> kernels,
               constant_values constants)
    : owner(std::move(owner)),
      devices(std::move(devices)),
      kernels(std::move(kernels)),
      constants(std::move(constants)) {
  const auto fill = [this]<typename Image>(std::vector<Image>& list) {
    for (const sycl::kernel_id& id : this->kernels) list.push_back(sycl::detail::backdoor::make<Image>(id));
  };
  std::apply([&](auto&... lists) { (fill(lists), ...); }, images);
}

}  // namespace spoke

namespace sycl {

using detail::backdoor;
using detail::bundle_base;

namespace {

template <typename T>
bool holds(const std::vector<T>& list, const T& value) {
  return std::ranges::find(list, value) != list.end();
}

template <typename T>
void add_new(std::vector<T>& to, const std::vector<T>& from) {
  std::ranges::copy_if(from, std::back_inserter(to), [&](const T& value) { return !holds(to, value); });
}

bool runs_on_any(const kernel_id& id, const std::vector<device>& devices) {
  return std::ranges::any_of(devices, [&](const device& target) { return is_compatible({id}, target); });
}

void check_devices(const context& owner, const std::vector<device>& devices) {
  if (devices.empty())
    spoke::fail(errc::invalid, "A kernel bundle needs at least one device, and was given none.");
  for (const device& target : devices)
    backdoor::impl(owner).require_member(backdoor::impl(target), "make a kernel bundle");
}

/// Leaves out the kernels that none of the devices can run.
bundle_base make_bundle(const context& owner, const std::vector<device>& devices,
                        const std::vector<kernel_id>& kernels, spoke::constant_values constants = {}) {
  std::vector<device> distinct_devices;
  std::vector<kernel_id> distinct_kernels;
  add_new(distinct_devices, devices);
  add_new(distinct_kernels, kernels);
  std::erase_if(distinct_kernels, [&](const kernel_id& id) { return !runs_on_any(id, devices); });
  return bundle_base(
      spoke::make_ref<spoke::bundle>(owner, distinct_devices, distinct_kernels, std::move(constants)));
}

/// A bundle for `devices`, of all that the parts hold.
bundle_base combine(const std::vector<bundle_base>& parts, const std::vector<device>& devices) {
  if (parts.empty())
    spoke::fail(errc::invalid, "There is nothing to link: the list of kernel bundles is empty.");
  const context owner = parts.front().get_context();
  check_devices(owner, devices);
  std::vector<kernel_id> kernels;
  spoke::constant_values constants;
  for (const bundle_base& part : parts) {
    const spoke::bundle& contents = backdoor::impl(part);
    if (contents.owner != owner)
      spoke::fail(errc::invalid, "Kernel bundles of different contexts cannot be combined.");
    for (const device& target : devices) {
      if (holds(contents.devices, target)) continue;
      spoke::fail(errc::invalid, "The kernel bundle was not made for ", backdoor::impl(target).title(),
                  ". Pass that device to get_kernel_bundle.");
    }
    kernels.insert(kernels.end(), contents.kernels.begin(), contents.kernels.end());
    constants.add(contents.constants);
  }
  return make_bundle(owner, devices, kernels, constants);
}

const std::vector<spoke::variable_record>& constants_of(const kernel_id& id) {
  return spoke::kernel::of(backdoor::impl(id)).linked().constants;
}

}  // namespace

bool bundle_base::empty() const noexcept { return impl_->kernels.empty(); }
backend bundle_base::get_backend() const noexcept { return impl_->owner.get_backend(); }
context bundle_base::get_context() const noexcept { return impl_->owner; }
std::vector<device> bundle_base::get_devices() const noexcept { return impl_->devices; }
std::vector<kernel_id> bundle_base::get_kernel_ids() const { return impl_->kernels; }
bool bundle_base::has_kernel(const kernel_id& id) const noexcept { return holds(impl_->kernels, id); }

bool bundle_base::has_kernel(const kernel_id& id, const device& target) const noexcept {
  return has_kernel(id) && is_compatible({id}, target);
}

bool bundle_base::contains_specialization_constants() const noexcept {
  return !std::ranges::all_of(impl_->kernels, [](const kernel_id& id) { return constants_of(id).empty(); });
}

bool bundle_base::uses_constant(const void* id) const {
  return std::ranges::any_of(impl_->kernels, [&](const kernel_id& member) {
    return std::ranges::count(constants_of(member), id, &spoke::variable_record::address) != 0;
  });
}

const void* bundle_base::find_constant(const void* id) const { return impl_->constants.find(id).data(); }
void bundle_base::set_constant(const void* id, const void* value, std::size_t bytes) {
  impl_->constants.set(id, value, bytes);
}

bool bundle_base::equals(const bundle_base& other) const {
  return impl_->owner == other.impl_->owner &&
         std::ranges::is_permutation(impl_->devices, other.impl_->devices) &&
         std::ranges::is_permutation(impl_->kernels, other.impl_->kernels);
}

// For hashing, so equal bundles must agree on it.
const void* bundle_base::identity() const { return backdoor::identity(impl_->owner); }

kernel bundle_base::kernel_with(const kernel_id& id) const {
  if (!has_kernel(id))
    spoke::fail(errc::invalid, "The kernel bundle does not hold kernel '", id.get_name(),
                "'. Ask has_kernel first.");
  return backdoor::make<kernel>(impl_, id);
}

template <bundle_state State>
const std::vector<device_image<State>>& bundle_base::images() const {
  return std::get<spoke::bundle::image_list<State>>(impl_->images);
}
template SPOKE_API const std::vector<device_image<bundle_state::input>>& bundle_base::images() const;
template SPOKE_API const std::vector<device_image<bundle_state::object>>& bundle_base::images() const;
template SPOKE_API const std::vector<device_image<bundle_state::executable>>& bundle_base::images() const;

std::vector<kernel_id> detail::kernels_for(const std::vector<device>& devices) {
  std::vector<kernel_id> kernels = get_kernel_ids();
  std::erase_if(kernels, [&](const kernel_id& id) { return !runs_on_any(id, devices); });
  return kernels;
}

bool detail::has_bundle(const context& owner, const std::vector<device>& devices,
                        const std::vector<kernel_id>& kernels) {
  check_devices(owner, devices);
  return std::ranges::all_of(kernels, [&](const kernel_id& id) { return runs_on_any(id, devices); });
}

bundle_base detail::get_bundle(const context& owner, const std::vector<device>& devices,
                               const std::vector<kernel_id>& kernels) {
  check_devices(owner, devices);
  for (const kernel_id& id : kernels) {
    if (runs_on_any(id, devices)) continue;
    spoke::fail(errc::invalid, "None of the bundle's devices can run kernel '", id.get_name(),
                "'. Ask is_compatible first.");
  }
  return make_bundle(owner, devices, kernels);
}

bundle_base detail::join(const std::vector<bundle_base>& bundles) {
  if (bundles.empty()) return make_bundle(platform().khr_get_default_context(), {}, {});
  const std::vector<device> devices = bundles.front().get_devices();
  for (const bundle_base& part : bundles) {
    if (std::ranges::is_permutation(devices, part.get_devices())) continue;
    spoke::fail(errc::invalid, "Kernel bundles for different sets of devices cannot be joined.");
  }
  return combine(bundles, devices);
}

detail::object_bundle compile(const detail::input_bundle& input, const std::vector<device>& devices,
                              const property_list&) {
  return detail::object_bundle(combine({input}, devices));
}

detail::object_bundle compile(const detail::input_bundle& input, const property_list&) {
  return compile(input, input.get_devices());
}

detail::executable_bundle link(const std::vector<detail::object_bundle>& objects,
                               const std::vector<device>& devices, const property_list&) {
  return detail::executable_bundle(combine({objects.begin(), objects.end()}, devices));
}

detail::executable_bundle link(const std::vector<detail::object_bundle>& objects, const property_list&) {
  std::vector<device> common = objects.empty() ? std::vector<device>() : objects.front().get_devices();
  for (const bundle_base& part : objects) {
    std::erase_if(common, [&](const device& target) { return !holds(part.get_devices(), target); });
  }
  return link(objects, common);
}

detail::executable_bundle link(const detail::object_bundle& object, const std::vector<device>& devices,
                               const property_list&) {
  return link(std::vector{object}, devices);
}

detail::executable_bundle link(const detail::object_bundle& object, const property_list&) {
  return link(object, object.get_devices());
}

detail::executable_bundle build(const detail::input_bundle& input, const std::vector<device>& devices,
                                const property_list&) {
  return link(compile(input, devices));
}

detail::executable_bundle build(const detail::input_bundle& input, const property_list&) {
  return link(compile(input));
}

}  // namespace sycl
