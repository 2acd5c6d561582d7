// Platforms, devices and selectors.
#include <sycl/context.hpp>
#include <sycl/device_selector.hpp>

#include "runtime/devices/device.hpp"
#include "runtime/devices/platform.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace sycl {

using detail::backdoor;

namespace {

std::vector<device> devices_of_type(const std::vector<spoke::device*>& candidates, info::device_type type) {
  std::vector<device> found;
  for (spoke::device* candidate : candidates) {
    const bool wanted = type == info::device_type::automatic
                            ? found.empty()
                            : type == info::device_type::all || type == candidate->device_type();
    if (wanted) found.push_back(backdoor::make<device>(*candidate));
  }
  return found;
}

spoke::device& chosen_or_refused(spoke::device* chosen) {
  if (chosen) return *chosen;
  spoke::fail(errc::runtime,
              "The device selector accepts none of this machine's devices:", spoke::describe_search());
}

int score_if(bool acceptable, const device& candidate) {
  return acceptable ? default_selector_v(candidate) : -1;
}

std::vector<info::fp_config> fp_config_if(bool supported) {
  using enum info::fp_config;
  if (!supported) return {};
  return {denorm, inf_nan, round_to_nearest, round_to_zero, round_to_inf, fma};
}

}  // namespace

spoke::device& detail::select_device(int (*score)(const void*, const device&), const void* selector) {
  spoke::device* best = nullptr;
  int best_score = -1;
  for (spoke::device* candidate : spoke::all_devices()) {
    const int candidate_score = score(selector, backdoor::make<device>(*candidate));
    // The default device wins a tie, so that each rank of a job keeps to its own.
    if (candidate_score > best_score ||
        (best && candidate_score == best_score && candidate == &spoke::default_device())) {
      best = candidate;
      best_score = candidate_score;
    }
  }
  return chosen_or_refused(best);
}

spoke::device& detail::select_device(int (*score)(const device&)) {
  // These need not open every driver.
  if (score == default_selector_v) return spoke::default_device();
  if (score == cpu_selector_v) return chosen_or_refused(spoke::preferred_device(info::device_type::cpu));
  if (score == gpu_selector_v) return chosen_or_refused(spoke::preferred_device(info::device_type::gpu));
  return select_device([score](const device& candidate) { return score(candidate); });
}

int default_selector_v(const device& candidate) {
  return candidate == device() ? 2 : candidate.is_gpu() ? 1 : 0;
}
int cpu_selector_v(const device& candidate) { return score_if(candidate.is_cpu(), candidate); }
int gpu_selector_v(const device& candidate) { return score_if(candidate.is_gpu(), candidate); }
int accelerator_selector_v(const device& candidate) {
  return score_if(candidate.is_accelerator(), candidate);
}

std::function<int(const device&)> aspect_selector(const std::vector<aspect>& wanted,
                                                  const std::vector<aspect>& denied) {
  return [wanted, denied](const device& candidate) {
    const auto has = [&](aspect one) { return candidate.has(one); };
    return score_if(std::ranges::all_of(wanted, has) && std::ranges::none_of(denied, has), candidate);
  };
}

device::device(backdoor, spoke::device& impl) : impl_(&impl.original()) {}

platform device::get_platform() const { return get_info<info::device::platform>(); }

std::vector<device> device::get_devices(info::device_type type) {
  if (type == info::device_type::automatic) return {device()};
  return devices_of_type(spoke::visible_devices(type), type);
}

void device::refuse_partition() const {
  spoke::fail(errc::feature_not_supported, impl_->title(), " cannot be partitioned into sub-devices.");
}

platform info::device::platform::query(subject_type& subject) {
  return backdoor::make<sycl::platform>(subject.owner());
}

device info::device::parent_device::query(subject_type& subject) {
  spoke::fail(errc::invalid, subject.title(), " has no parent, since it is not a sub-device.");
}

static void require_opencl(const spoke::device& subject, const char* descriptor) {
  if (spoke::backend_of(subject) == backend::opencl) return;
  spoke::fail(errc::invalid, "SYCL defines info::device::", descriptor,
              " only for OpenCL's devices, and not for ", subject.title(),
              ". Ask for it only if get_backend() is backend::opencl.");
}

std::vector<info::execution_capability> info::device::execution_capabilities::query(subject_type& subject) {
  require_opencl(subject, "execution_capabilities");
  return {execution_capability::exec_kernel};
}

bool info::device::preferred_interop_user_sync::query(subject_type& subject) {
  require_opencl(subject, "preferred_interop_user_sync");
  return false;
}

std::string info::device::profile::query(subject_type& subject) {
  require_opencl(subject, "profile");
  return "FULL_PROFILE";
}

std::uint32_t info::device::max_num_sub_groups::query(subject_type& subject) {
  return subject.max_work_group_size() / std::ranges::min(subject.sub_group_sizes());
}

std::vector<info::fp_config> info::device::half_fp_config::query(subject_type& subject) {
  return fp_config_if(subject.has(aspect::fp16));
}
std::vector<info::fp_config> info::device::single_fp_config::query(subject_type&) {
  return fp_config_if(true);
}
std::vector<info::fp_config> info::device::double_fp_config::query(subject_type& subject) {
  return fp_config_if(subject.has(aspect::fp64));
}
bool info::device::queue_profiling::query(subject_type& subject) {
  return subject.has(aspect::queue_profiling);
}

backend platform::get_backend() const noexcept { return impl_->backend().id(); }

std::vector<device> platform::get_devices(info::device_type type) const {
  return devices_of_type(impl_->devices(), type);
}

bool platform::has(aspect wanted) const {
  return std::ranges::all_of(impl_->devices(),
                             [&](const spoke::device* member) { return member->has(wanted); });
}

context platform::khr_get_default_context() const {
  return backdoor::make<context>(impl_->default_context());
}
context platform::ext_oneapi_get_default_context() const { return khr_get_default_context(); }

std::vector<platform> platform::get_platforms() {
  std::vector<platform> found;
  for (const spoke::device* member : spoke::all_devices()) {
    const auto owner = backdoor::make<platform>(member->owner());
    if (std::ranges::find(found, owner) == found.end()) found.push_back(owner);
  }
  return found;
}

std::string info::platform::name::query(subject_type& subject) { return subject.name; }
std::string info::platform::vendor::query(subject_type& subject) { return subject.vendor; }
std::string info::platform::version::query(subject_type& subject) { return subject.version; }

}  // namespace sycl
