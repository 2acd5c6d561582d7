// Backends, their platforms, and which of their devices a program sees. Any thread may use these.
#pragma once

#include <spoke/ref.hpp>

#include "backends/interface/backend.hpp"
#include "backends/interface/checker.hpp"

#include <atomic>
#include <deque>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

namespace spoke {

class backend_entry;

/// The devices of one driver, which can share memory and follow each other's commands. It is never destroyed.
class platform {
public:
  platform(const backend_entry& backend, const backend::discovery& found)
      : name(found.platform_name),
        vendor(found.platform_vendor),
        version(found.platform_version),
        backend_(backend) {}

  const std::string name;
  const std::string vendor;
  const std::string version;

  const backend_entry& backend() const { return backend_; }
  /// Those that the program sees.
  const std::vector<device*>& devices() const { return devices_; }
  /// Holds the devices, of which there must be some.
  context& default_context() const { return *default_context_; }

  /// Called once. `visible` is empty if ONEAPI_DEVICE_SELECTOR hides all of `usable`.
  void set_devices(std::vector<device*> visible, const std::vector<device*>& usable);

private:
  const backend_entry& backend_;
  std::vector<device*> devices_;
  ref<context> default_context_;
};

/// One of Spoke's backends. Its driver is opened when its devices are first wanted.
class backend_entry {
public:
  struct traits {
    std::string_view name;
    sycl::backend id;
    /// Returns a discovery for each platform, or throws a sycl::exception that says why there is none.
    std::vector<backend::discovery> (*discover)();
    /// Whether it could have a GPU, found out without opening the driver.
    bool (*may_have_gpu)();
    bool may_have_cpu;
    /// What its users should know.
    std::string_view caveat = {};
  };

  struct findings {
    std::deque<platform> platforms;
    /// By their numbers in SPOKE_DEVICE.
    std::vector<device*> usable;
    /// Those of them that ONEAPI_DEVICE_SELECTOR lets the program see.
    std::vector<device*> visible;
    /// Each has an obstacle.
    std::vector<device*> unusable;
    /// Why none is visible, and what would help.
    std::string reason;
  };

  backend_entry(const traits& given) : traits_(given) {}

  std::string_view name() const { return traits_.name; }
  sycl::backend id() const { return traits_.id; }
  std::string_view caveat() const { return traits_.caveat; }

  const findings& open();
  bool is_open() const { return is_open_.load(std::memory_order_acquire); }
  /// Whether opening it could show a device of this type, or of any for `all`.
  bool may_show(sycl::info::device_type type) const;

private:
  void add_platform(backend::discovery found);

  const traits traits_;
  std::once_flag opened_;
  std::atomic<bool> is_open_{false};
  findings found_;
};

/// The most preferred first.
std::span<backend_entry> all_backends();

/// The visible devices of a type, or of any for `all`, the default first. If that depends on the rank, its
/// backend comes first instead. It opens no driver that cannot have such a device.
std::vector<device*> visible_devices(sycl::info::device_type type);

/// Names one of the program's kernels that needs an aspect, if any does.
using kernel_search = std::optional<std::string> (*)(sycl::aspect);
/// Lets the choice of a device consider the program's kernels.
void set_kernel_search(kernel_search search);

/// Whether SPOKE_DEVICE names one device, and not only a backend.
bool is_device_numbered();

/// The default device if it has this type, or else the best of the first backend that has any, or null.
device* preferred_device(sycl::info::device_type type);

/// A line for each visible device, and for each backend that was opened in vain.
std::string describe_search();

/// The CPU, which also owns the host's memory. Throws errc::invalid if one of its variables has a bad value.
device& host_device();

/// The checking device's, once that has been opened. Until then, one that ignores what it is told.
backend::checker& checker();

}  // namespace spoke
