// The interface between the runtime and a driver. A backend knows nothing of queues, buffers or dependencies.
//
// A call that fails throws sycl::exception with the driver's call and code. The runtime makes the calls that
// block (`synchronize`, `wait`) only inside its fence function.
#pragma once

#include <spoke/command.hpp>
#include <spoke/device.hpp>

#include "backends/interface/hardware.hpp"
#include "format/job.hpp"
#include "format/launch_abi.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace spoke::backend {

class checker;
class interop;
struct native_launch;

/// A driver's own name for one of its objects. A number is held as a pointer.
using native_handle = void*;

/// A point in a stream. It may outlive its stream, and any thread may use it.
class marker {
public:
  virtual ~marker() = default;
  virtual bool reached() = 0;
  virtual void wait() = 0;
  /// When a timed marker was reached, in nanoseconds of std::chrono::steady_clock. It must have been.
  virtual std::uint64_t timestamp() = 0;
  /// For devices that have an `interop`.
  virtual native_handle native() { return nullptr; }
};

/// Code that a device has loaded. It is never unloaded, and any thread may launch it.
class kernel {
public:
  virtual ~kernel() = default;
  virtual std::size_t max_group_size() const = 0;
  /// What a recent launch took of the host's cores, or 0 if that is not known.
  virtual std::uint64_t host_cycles() const { return 0; }
  /// What a GPU keeps in memory for each work-item, because its registers cannot hold it.
  virtual std::size_t private_bytes() const { return 0; }
  // For OpenCL and Level Zero.
  virtual native_handle native() { return nullptr; }
  virtual native_handle native_program() { return nullptr; }
};

/// A launch that the runtime has checked, with at least one work-item.
struct launch {
  backend::kernel& kernel;
  std::span<const std::byte> closure;
  format::launch_parameters parameters;
};

struct copied_row {
  std::byte* to;
  const std::byte* from;
};

/// Rows are numbered through one slice after another.
inline copied_row row_of(const copy_command& copy, std::size_t number) {
  const auto offset = [&](const copy_command::pitches& pitch) {
    return number / copy.rows * pitch.slice + number % copy.rows * pitch.row;
  };
  return {static_cast<std::byte*>(copy.to) + offset(copy.to_pitch),
          static_cast<const std::byte*>(copy.from) + offset(copy.from_pitch)};
}

/// Runs commands one after another, and copies what it needs of them before it returns. Only one thread at a
/// time adds to a stream; any may call `synchronize` meanwhile. Destroying it lets its commands finish.
class stream {
public:
  virtual ~stream() = default;

  virtual void run(const launch&) = 0;
  /// No extent is 0.
  virtual void run(const copy_command&) = 0;
  virtual void run(const fill_command&) = 0;
  virtual void run(const prefetch_command&) = 0;

  virtual std::unique_ptr<marker> record(bool timed) = 0;
  /// Makes later commands wait for a marker of the same backend, without blocking the caller.
  virtual void follow(marker&) = 0;
  /// Blocks until the commands added so far have finished.
  virtual void synchronize() = 0;
  /// For devices that have an `interop`. It readies the calling thread to use the handle.
  virtual native_handle native() { return nullptr; }
  /// For devices whose `interop` takes kernels. Any thread may call, but one at a time for a kernel.
  virtual void run_native(const native_launch& /*request*/) {}
};

/// What it points to outlives the replay.
using replayed_command = std::variant<std::monostate, launch, copy_command, fill_command, prefetch_command>;

struct replayed_step {
  replayed_command command;
  /// Positions of earlier steps. It may overlap any that it does not follow.
  std::vector<std::uint32_t> after;
};

/// Commands that a driver has prepared to run many times. Destroying it lets its runs finish.
class replay {
public:
  virtual ~replay() = default;
  /// Adds them to a stream of its device, as one command.
  virtual void run(stream& on) = 0;
};

/// Lives until the process ends. Any thread may call it.
class device {
public:
  virtual ~device() = default;

  // Asked as often as device_properties.def says.
#define SPOKE_DEVICE_PROPERTY(name, type, when) virtual type name() const = 0;
#include <spoke/device_properties.def>
#undef SPOKE_DEVICE_PROPERTY

  /// Why Spoke cannot run on it, or empty. A device with an obstacle is only asked for its properties.
  virtual std::string obstacle() const { return {}; }
  virtual hardware_facts facts_of_hardware() const { return {}; }

  /// Whether kernels could use, or with `atomically` also update, the memory of another device of its
  /// platform.
  virtual bool can_reach(const device& /*peer*/, bool /*atomically*/) const { return false; }
  /// Lets them, or stops them. Returns false if that was so already.
  virtual bool set_reach(device& /*peer*/, bool /*allowed*/) { return false; }

  /// Null if the backend has no driver to share with the user.
  virtual backend::interop* interop() { return nullptr; }

  /// Null unless the device checks programs. All such devices share one.
  virtual backend::checker* checker() { return nullptr; }

  /// The width of sub-groups in a kernel that requires none.
  virtual std::uint32_t usual_sub_group_width() const { return native_vector_bytes() / sizeof(float); }

  /// Whether kernels use ordinary host memory at full speed, so that buffers need no copy on the device.
  virtual bool uses_host_memory() const = 0;

  /// `bytes` is not 0 and `alignment` is a power of two. Returns null if there is not enough memory.
  virtual void* allocate(sycl::usm::alloc kind, std::size_t bytes, std::size_t alignment) = 0;
  /// Takes what `allocate` was given and returned. No command still uses the memory.
  virtual void deallocate(sycl::usm::alloc kind, void* address, std::size_t bytes) = 0;

  virtual std::unique_ptr<stream> create_stream() = 0;
  /// One whose commands go before those of the usual streams, where the driver has such a thing.
  virtual std::unique_ptr<stream> create_urgent_stream() { return create_stream(); }
  /// One that may run commands side by side where only their times could show it.
  virtual std::unique_ptr<stream> create_overlapping_stream() { return create_stream(); }
  /// Null if the driver has nothing quicker than being given each command again.
  virtual std::unique_ptr<replay> prepare_replay(std::span<const replayed_step> /*steps*/) { return nullptr; }
  /// Blocks until every stream, destroyed ones too, has finished the commands added so far.
  virtual void synchronize() = 0;

  virtual format::target target() const = 0;
  /// Whether it can run code that was compiled ahead of time for `other`.
  virtual bool runs_code_for(const format::target& /*other*/) const { return false; }
  /// Does what it can of loading a kernel without calling its driver, at a low priority.
  virtual void prepare(const format::kernel_binary& /*binary*/) {}
  /// Reads what `prepare` left, without calling the driver. False if loading would have to do that work
  /// first.
  virtual bool fetch_prepared(format::kernel_binary& /*binary*/) { return true; }
  virtual std::unique_ptr<kernel> load(const format::kernel_description& description,
                                       const format::kernel_binary& binary) = 0;
};

/// What a backend found on one platform.
struct discovery {
  std::string platform_name;
  std::string platform_vendor;
  std::string platform_version;
  /// In the driver's order.
  std::vector<std::unique_ptr<device>> devices;
  /// Why there are no devices, and what would help.
  std::string reason;
};

// Each is called at most once, when its devices are first wanted.
discovery discover_cpu();
discovery discover_cuda();
/// Its devices take their limits from `cpu`.
discovery discover_check(const device& cpu);
// These throw a sycl::exception that says why, if there is no platform.
std::vector<discovery> discover_level_zero();
std::vector<discovery> discover_opencl();

// Their drivers take hundreds of megabytes, so a search for a GPU first asks these, which load nothing.
bool level_zero_may_have_gpu();
bool opencl_may_have_gpu();

/// The orders up to `strongest` and the scopes from `narrowest` to `widest`, for the capability properties.
std::vector<sycl::memory_order> orders_up_to(sycl::memory_order strongest);
std::vector<sycl::memory_scope> scopes_between(sycl::memory_scope narrowest, sycl::memory_scope widest);

}  // namespace spoke::backend
