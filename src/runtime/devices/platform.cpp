#include "runtime/devices/platform.hpp"

#include "runtime/devices/context.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/devices/device_choice.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/immortal.hpp"
#include "support/node_rank.hpp"

#include <algorithm>

namespace spoke {
namespace {

using sycl::info::device_type;

template <backend::discovery (*Discover)()>
std::vector<backend::discovery> one_platform() {
  std::vector<backend::discovery> found;
  found.push_back(Discover());
  return found;
}

backend::discovery discover_check() { return backend::discover_check(host_device().driver()); }

bool always() { return true; }
bool never() { return false; }

struct backend_table {
  backend_entry entries[4] = {
      {{"cuda", sycl::backend::ext_oneapi_cuda, one_platform<backend::discover_cuda>, always, false}},
      {{"level_zero", sycl::backend::ext_oneapi_level_zero, backend::discover_level_zero,
        backend::level_zero_may_have_gpu, false,
        "this backend has never run on Intel hardware, only on a test driver"}},
      {{"cpu", sycl::backend::ext_spoke_cpu, one_platform<backend::discover_cpu>, never, true}},
      {{"opencl", sycl::backend::opencl, backend::discover_opencl, backend::opencl_may_have_gpu, true}},
  };
  backend_entry checking{
      {"check", sycl::backend::ext_spoke_check, one_platform<discover_check>, always, true}};
};

/// The checking device hides the others, so that no selector can lead a program past it.
bool is_checking() {
  static const bool checking = environment::words("SPOKE_DEVICE").value_or("").starts_with("check");
  return checking;
}

const device_filter& filter() {
  [[maybe_unused]] static const bool warned = (environment::warn_of_unknown_names(), true);
  static const auto* const parsed =
      new device_filter(is_checking() ? "" : environment::text("ONEAPI_DEVICE_SELECTOR").value_or(""));
  return *parsed;
}

backend_entry* find_backend(std::span<backend_entry> candidates, std::string_view name) {
  const auto found = std::ranges::find(candidates, name, &backend_entry::name);
  return found == candidates.end() ? nullptr : &*found;
}

backend_entry& cpu_backend() { return *find_backend(immortal<backend_table>().entries, "cpu"); }

[[noreturn]] void refuse_choice(const std::string& why) {
  std::string valid;
  for (backend_entry& candidate : all_backends()) {
    for (const device* found : candidate.open().visible) valid += concat("\n  ", found->title());
  }
  fail(sycl::errc::runtime, "SPOKE_DEVICE is \"", *environment::text("SPOKE_DEVICE"), "\", but ", why,
       "\nUnset it, or set it to one of these (\":0\" may be left out):", valid);
}

/// The ranks of an MPI job on one machine take the devices in turn.
device* for_rank(const std::vector<device*>& devices, const node_rank& rank) {
  return devices[rank.number % devices.size()];
}

std::vector<device*> visible_in(backend_entry& backend, device_type type) {
  if (!backend.may_show(type)) return {};
  std::vector<device*> found = backend.open().visible;
  std::erase_if(found, [&](const device* d) { return type != device_type::all && d->device_type() != type; });
  return found;
}

constinit std::atomic<kernel_search> kernel_that_needs{nullptr};

/// Why the device cannot run some kernel of the program, or nothing.
std::string shortcoming_of(const device& candidate) {
  const kernel_search search = kernel_that_needs.load();
  for (const sycl::aspect aspect : {sycl::aspect::fp64, sycl::aspect::fp16, sycl::aspect::atomic64}) {
    if (const auto kernel = search && !candidate.has(aspect) ? search(aspect) : std::nullopt)
      return concat("kernel '", *kernel, "' needs aspect::", name_of(aspect), ", which ", candidate.title(),
                    " lacks");
  }
  return {};
}

/// One that can run all the program's kernels, if any can.
device* best_device(device_type type) {
  const auto speed = [](const device* d) {
    return std::uint64_t{d->max_compute_units()} * d->max_clock_frequency();
  };
  for (const bool must_run_all : {true, false}) {
    for (backend_entry& candidate : all_backends()) {
      std::vector<device*> found = visible_in(candidate, type);
      if (must_run_all) std::erase_if(found, [](const device* one) { return !shortcoming_of(*one).empty(); });
      if (found.empty()) continue;
      if (const std::optional<node_rank> rank = find_node_rank()) return for_rank(found, *rank);
      return found.size() == 1 ? found.front() : std::ranges::max(found, {}, speed);
    }
  }
  return nullptr;
}

device& named_gpu(std::optional<std::uint32_t> ordinal) {
  device* const best = best_device(device_type::gpu);
  if (!best) refuse_choice("there is no GPU." + describe_search());
  if (!ordinal) return *best;
  const std::vector<device*> gpus =
      visible_in(*find_backend(all_backends(), best->owner().backend().name()), device_type::gpu);
  if (*ordinal >= gpus.size()) refuse_choice(concat("the last GPU is number ", gpus.size() - 1, '.'));
  return *gpus[*ordinal];
}

device& named_device(std::string_view text) {
  const std::optional<device_choice> choice = parse_device_choice(text);
  if (!choice) refuse_choice("its form is BACKEND or BACKEND:NUMBER.");
  if (choice->backend == "gpu")
    return named_gpu(text == "gpu" ? std::nullopt : std::optional(choice->ordinal));
  backend_entry* const named = find_backend(all_backends(), choice->backend);
  if (!named) refuse_choice(concat("Spoke has no backend called \"", choice->backend, "\"."));
  const backend_entry::findings& found = named->open();
  if (found.visible.empty()) refuse_choice("that backend has no device: " + found.reason);
  if (text == choice->backend) return *for_rank(found.visible, find_node_rank().value_or(node_rank{}));
  if (choice->ordinal >= found.usable.size()) {
    refuse_choice(concat("that backend's last device is number ", found.usable.size() - 1, '.'));
  }
  device* const chosen = found.usable[choice->ordinal];
  if (std::ranges::count(found.visible, chosen) == 0)
    refuse_choice("ONEAPI_DEVICE_SELECTOR hides that device.");
  return *chosen;
}

device& unnamed_device() {
  device* const gpu = best_device(device_type::gpu);
  const std::string shortcoming = gpu ? shortcoming_of(*gpu) : "";
  if (gpu && shortcoming.empty()) return *gpu;
  // A mistake in the CPU device's variables is reported, instead of leading to another driver's CPU.
  if (cpu_backend().may_show(device_type::cpu)) host_device();
  for (const device_type type : {device_type::cpu, device_type::all}) {
    device* const best = best_device(type);
    if (!best) continue;
    if (gpu && best != gpu) {
      warn(concat("the default device is ", best->title(), ", because ", shortcoming,
                  ". Set SPOKE_DEVICE to cpu or gpu to choose."));
    }
    return *best;
  }
  // The CPU is always there unless it is hidden.
  fail(sycl::errc::runtime, "ONEAPI_DEVICE_SELECTOR is \"",
       environment::text("ONEAPI_DEVICE_SELECTOR").value_or(""),
       "\", which leaves no device. Unset it, or add \";cpu:*\" to it.", describe_search());
}

}  // namespace

void platform::set_devices(std::vector<device*> visible, const std::vector<device*>& usable) {
  devices_ = std::move(visible);
  if (!usable.empty())
    default_context_ = make_ref<context>(devices_.empty() ? usable : devices_, sycl::async_handler{});
}

void backend_entry::add_platform(backend::discovery found) {
  platform& added = found_.platforms.emplace_back(*this, found);
  if (found.devices.empty()) found_.reason = found.reason;
  std::vector<device*> usable;
  std::vector<device*> visible;
  for (std::unique_ptr<backend::device>& driver : found.devices) {
    const std::string obstacle = driver->obstacle();
    auto* const made = new device(std::move(driver), added, found_.usable.size() + usable.size());
    if (!obstacle.empty()) {
      found_.unusable.push_back(made);
      found_.reason = concat(made->name(), " cannot be used, because ", obstacle);
      continue;
    }
    usable.push_back(made);
    if (filter().admits(name(), made->device_type(), made->ordinal())) visible.push_back(made);
  }
  added.set_devices(visible, usable);
  found_.usable.insert(found_.usable.end(), usable.begin(), usable.end());
  found_.visible.insert(found_.visible.end(), visible.begin(), visible.end());
}

const backend_entry::findings& backend_entry::open() {
  // A mistake in the variable is the user's to hear of, not a reason for having no devices.
  filter();
  std::call_once(opened_, [this] {
    try {
      for (backend::discovery& found : traits_.discover()) add_platform(std::move(found));
    } catch (const sycl::exception& error) {
      found_.reason = error.what();
    }
    if (!found_.usable.empty()) found_.reason = "ONEAPI_DEVICE_SELECTOR hides its devices";
    is_open_.store(true, std::memory_order_release);
  });
  return found_;
}

bool backend_entry::may_show(device_type type) const {
  if (!filter().may_admit(name(), type)) return false;
  if (type == device_type::cpu) return traits_.may_have_cpu;
  return type != device_type::gpu || is_open() || filter().asks_for(name()) || traits_.may_have_gpu();
}

std::span<backend_entry> all_backends() {
  backend_table& table = immortal<backend_table>();
  return is_checking() ? std::span(&table.checking, 1) : table.entries;
}

device& host_device() {
  static device& cpu = []() -> device& {
    const backend_entry::findings& found = cpu_backend().open();
    if (found.usable.empty()) fail(sycl::errc::invalid, found.reason);
    return *found.usable.front();
  }();
  return cpu;
}

backend::checker& checker() {
  backend_entry& checking = immortal<backend_table>().checking;
  if (!checking.is_open() || checking.open().usable.empty()) return immortal<backend::checker>();
  return *checking.open().usable.front()->driver().checker();
}

device& default_device() {
  static device& chosen = []() -> device& {
    const auto text = environment::words("SPOKE_DEVICE");
    return text ? named_device(*text) : unnamed_device();
  }();
  return chosen;
}

void set_kernel_search(kernel_search search) { kernel_that_needs = search; }

bool is_device_numbered() {
  return environment::text("SPOKE_DEVICE").value_or("").find(':') != std::string_view::npos;
}

device* preferred_device(device_type type) {
  return default_device().device_type() == type ? &default_device() : best_device(type);
}

std::vector<device*> visible_devices(device_type type) {
  std::vector<device*> found;
  // Choosing it may open a backend, which is then searched too.
  if (environment::text("SPOKE_DEVICE")) default_device();
  for (backend_entry& candidate : all_backends()) {
    std::ranges::copy(visible_in(candidate, type), std::back_inserter(found));
  }
  if (found.empty()) return found;
  // Programs index the list by their rank, so no rank's own device may move in it.
  const bool is_by_rank = find_node_rank() && !is_device_numbered();
  const device& chosen = default_device();
  const auto comes_first = [&](const device* one) {
    return is_by_rank ? &one->owner().backend() == &chosen.owner().backend() : one == &chosen;
  };
  std::vector<device*> ordered;
  std::ranges::copy_if(found, std::back_inserter(ordered), comes_first);
  std::ranges::remove_copy_if(found, std::back_inserter(ordered), comes_first);
  return ordered;
}

std::string describe_search() {
  std::string lines;
  for (backend_entry& candidate : all_backends()) {
    if (!candidate.is_open()) continue;
    const backend_entry::findings& found = candidate.open();
    for (const device* seen : found.visible) lines += "\n  " + seen->title();
    if (found.visible.empty()) lines += concat("\n  no ", candidate.name(), " device: ", found.reason);
  }
  return lines;
}

const std::vector<device*>& all_devices() {
  static const auto* const devices = new std::vector(visible_devices(device_type::all));
  return *devices;
}

}  // namespace spoke
