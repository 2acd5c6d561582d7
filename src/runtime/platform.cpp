#include "runtime/platform.hpp"

#include "runtime/context.hpp"
#include "runtime/device.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/environment.hpp"
#include "runtime/error.hpp"
#include "runtime/immortal.hpp"

#include <algorithm>

namespace spoke {
namespace {

struct platform_table {
  platform entries[2] = {
      {"cuda", sycl::backend::ext_oneapi_cuda, backend::discover_cuda},
      {"cpu", sycl::backend::ext_spoke_cpu, backend::discover_cpu},
  };
  platform checking{"check", sycl::backend::ext_spoke_check, backend::discover_check};
};

platform* find_platform(std::string_view backend_name) {
  for (platform& candidate : all_platforms()) {
    if (candidate.backend_name() == backend_name) return &candidate;
  }
  return nullptr;
}

[[noreturn]] void refuse_choice(std::string_view text, const std::string& why) {
  std::string valid;
  for (platform& candidate : all_platforms()) {
    for (const device* found : candidate.devices()) valid += concat("\n  ", found->title());
  }
  fail(sycl::errc::runtime, "SPOKE_DEVICE is \"", text, "\", but ", why,
       "\nUnset it, or set it to one of these (\":0\" may be left out):", valid);
}

device& named_device(std::string_view text) {
  const std::optional<device_choice> choice = parse_device_choice(text);
  if (!choice) refuse_choice(text, "its form is BACKEND or BACKEND:NUMBER.");
  platform* const named = find_platform(choice->backend);
  if (!named) refuse_choice(text, concat("Spoke has no backend called \"", choice->backend, "\"."));
  const std::vector<device*>& devices = named->devices();
  if (devices.empty()) refuse_choice(text, "that backend has no device: " + named->details().reason);
  if (choice->ordinal >= devices.size()) {
    refuse_choice(text, concat("that backend's last device is number ", devices.size() - 1, '.'));
  }
  return *devices[choice->ordinal];
}

device& best_device() {
  const auto speed = [](const device* d) {
    return std::uint64_t{d->max_compute_units()} * d->max_clock_frequency();
  };
  for (platform& candidate : all_platforms()) {
    device* best = nullptr;
    for (device* found : candidate.devices()) {
      if (found->has(sycl::aspect::gpu) && (!best || speed(found) > speed(best))) best = found;
    }
    if (best) return *best;
  }
  return host_device();
}

struct device_list {
  std::vector<device*> devices{&default_device()};

  device_list() {
    for (platform& candidate : all_platforms()) {
      std::ranges::remove_copy(candidate.devices(), std::back_inserter(devices), &default_device());
    }
  }
};

}  // namespace

void platform::open() {
  std::call_once(opened_, [this] {
    details_ = discover_();
    try {
      for (auto& driver : details_.devices)
        devices_.push_back(new device(std::move(driver), *this, devices_.size()));
    } catch (const sycl::exception& error) {
      details_.reason = error.what();
    }
    details_.devices.clear();
    if (!devices_.empty()) default_context_ = make_ref<context>(devices_, sycl::async_handler{});
  });
}

const std::vector<device*>& platform::devices() {
  open();
  return devices_;
}

const backend::discovery& platform::details() {
  open();
  return details_;
}

context& platform::default_context() {
  open();
  return *default_context_;
}

std::span<platform> all_platforms() {
  // The checking device hides the others, so that no selector can lead a program past it.
  static const bool checking = environment::text("SPOKE_DEVICE").value_or("").starts_with("check");
  platform_table& table = immortal<platform_table>();
  return checking ? std::span(&table.checking, 1) : table.entries;
}

device& host_device() {
  static device& cpu = *std::span(immortal<platform_table>().entries).back().devices().front();
  return cpu;
}

device& default_device() {
  static device& chosen = []() -> device& {
    const auto text = environment::text("SPOKE_DEVICE");
    return text ? named_device(*text) : best_device();
  }();
  return chosen;
}

const std::vector<device*>& all_devices() { return immortal<device_list>().devices; }

}  // namespace spoke
