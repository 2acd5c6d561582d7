// How a programming model tells tools what it does: those of the Kokkos Tools interface, and `spoke profile`.
//
// The runtime reports its own kernels, copies, allocations and waits. A model that has better labels opens a
// scope around its calls to the runtime, and what happens inside is reported once, under the scope's label.
// Any thread may call. A scope ends on the thread that began it, and its labels must outlive it.
#pragma once

#include <spoke/api.hpp>

#include <cstddef>
#include <cstdint>

namespace spoke {
class device;
class queue;
}  // namespace spoke

namespace spoke::tools {

// The interface's C types, whose layout tools have compiled in.

inline constexpr std::uint64_t interface_version = 20240906;

struct space_handle {
  char name[64];
};

struct device_record {
  std::size_t deviceID;
};

struct tool_settings {
  bool requires_global_fencing;
  bool padding[255];
};

struct tool_actions {
  void (*fence)(std::uint32_t id);
  void (*padding[31])();
};

struct callbacks {
#define SPOKE_TOOL_CALLBACK(member, setter, symbol, ...) void (*member)(__VA_ARGS__) = nullptr;
#include <spoke/tool_callbacks.def>
#undef SPOKE_TOOL_CALLBACK
};

/// A longer name is cut short.
SPOKE_API space_handle make_space_handle(const char* name) noexcept;

/// The parts of the 32-bit identifier. Instance 0 stands for every instance.
struct identifier {
  static constexpr unsigned type_bits = 8;
  static constexpr unsigned device_bits = 7;
  static constexpr unsigned instance_bits = 17;
  static constexpr std::uint32_t last_device = (1U << device_bits) - 1;
  static constexpr std::uint32_t last_instance = (1U << instance_bits) - 1;
  /// The type of every queue, whatever its backend.
  static constexpr std::uint32_t sycl_type = 7;

  std::uint32_t type = 0;
  std::uint32_t device = 0;
  std::uint32_t instance = 0;

  constexpr std::uint32_t pack() const {
    return (type << device_bits | (device & last_device)) << instance_bits | (instance & last_instance);
  }
  static constexpr identifier unpack(std::uint32_t id) {
    return {id >> (device_bits + instance_bits), id >> instance_bits & last_device, id & last_instance};
  }
};

SPOKE_API std::uint32_t id_of(const queue&) noexcept;
/// The device's part of an identifier.
SPOKE_API std::uint32_t number_of(const device&) noexcept;

// Starting and ending. A program that never calls `start` gets the tool that the environment names with its
// first queue or allocation, and ends it at exit.

struct start_options {
  /// A `;` list, of which the first is loaded. Null for KOKKOS_TOOLS_LIBS or KOKKOS_PROFILE_LIBRARY.
  const char* libraries = nullptr;
  /// Split at blanks. Null for KOKKOS_TOOLS_ARGS.
  const char* arguments = nullptr;
  /// The program's name, which goes before `arguments`.
  const char* program = "";
  /// Waits for everything and reports it under `label`. Null for a wait on every device.
  void (*global_fence)(const char* label) = nullptr;
};

/// Loads the library, if there is one, and runs the start-up callbacks.
SPOKE_API void start(const start_options& options);
/// Upstream Kokkos is in the program, and will load the user's tool itself. If there is none, it is given one
/// that passes its labels to the profiler and the checking device. Call it before Kokkos::initialize.
SPOKE_API void leave_to_upstream_kokkos();
/// Returns false if the tool has no help.
SPOKE_API bool print_help(const char* program);
/// Finalises the tool and clears the callbacks.
SPOKE_API void finish();

SPOKE_API callbacks get_callbacks();
SPOKE_API void set_callbacks(const callbacks& chosen);
/// Sets the callbacks aside, and brings them back. The profiler goes on.
SPOKE_API void pause();
SPOKE_API void resume();

namespace detail {
extern SPOKE_API unsigned listeners;
}

/// Whether anything listens. Every event may be raised regardless; this saves building labels for nobody.
inline bool active() noexcept {
  return __builtin_expect(__atomic_load_n(&detail::listeners, __ATOMIC_ACQUIRE) != 0, 0);
}

// Events.

enum class pattern { parallel_for, parallel_reduce, parallel_scan };

/// One side of a copy, or an allocation.
struct place {
  /// Such as "Host" or "SYCLDeviceUSM".
  const char* space;
  const char* label;
  const void* address;
};

/// Until the end, the commands that this thread submits are part of this kernel or copy.
SPOKE_API std::uint64_t begin_kernel(pattern kind, const char* label, std::uint32_t id);
SPOKE_API void end_kernel(pattern kind, std::uint64_t handle);
SPOKE_API void begin_copy(const place& to, const place& from, std::uint64_t bytes);
SPOKE_API void end_copy();
/// Until the end, this thread's waits are part of this fence.
SPOKE_API std::uint64_t begin_fence(const char* label, std::uint32_t id);
SPOKE_API void end_fence(std::uint64_t handle);

/// For memory that does not come from the runtime. For memory that does, see `allocation_label`.
SPOKE_API void allocated(const place& where, std::uint64_t bytes);
SPOKE_API void deallocated(const place& where, std::uint64_t bytes);

// For a model that tells of memory and waits only beside the runtime's own events.
/// Labels an allocation that has been made, whether by the runtime or on the host.
SPOKE_API void name_memory(const place& where, std::uint64_t bytes);
SPOKE_API void forget_memory(const place& where, std::uint64_t bytes);
/// Labels this thread's waits, until it is given null.
SPOKE_API void name_waits(const char* label) noexcept;

SPOKE_API void push_region(const char* label);
SPOKE_API void pop_region();
SPOKE_API void mark(const char* label);
SPOKE_API std::uint32_t create_section(const char* label);
SPOKE_API void start_section(std::uint32_t section);
SPOKE_API void stop_section(std::uint32_t section);
SPOKE_API void destroy_section(std::uint32_t section);
SPOKE_API void dual_view_synced(const char* label, const void* address, bool to_device);
SPOKE_API void dual_view_modified(const char* label, const void* address, bool on_device);
SPOKE_API void declare_metadata(const char* key, const char* value);

// Scopes, which cost one load while nothing listens.

namespace detail {

class scope {
public:
  scope(const scope&) = delete;
  scope& operator=(const scope&) = delete;

protected:
  scope() = default;
  ~scope() = default;

  const bool reported_ = active();
};

}  // namespace detail

class kernel_scope : detail::scope {
public:
  kernel_scope(pattern kind, const char* label, std::uint32_t id)
      : kind_(kind), handle_(reported_ ? begin_kernel(kind, label, id) : 0) {}
  ~kernel_scope() {
    if (reported_) end_kernel(kind_, handle_);
  }

private:
  pattern kind_;
  std::uint64_t handle_;
};

class copy_scope : detail::scope {
public:
  copy_scope(const place& to, const place& from, std::uint64_t bytes) {
    if (reported_) begin_copy(to, from, bytes);
  }
  ~copy_scope() {
    if (reported_) end_copy();
  }
};

class fence_scope : detail::scope {
public:
  fence_scope(const char* label, std::uint32_t id) : handle_(reported_ ? begin_fence(label, id) : 0) {}
  ~fence_scope() {
    if (reported_) end_fence(handle_);
  }

private:
  std::uint64_t handle_;
};

/// Names the USM that this thread allocates meanwhile. The runtime keeps a copy of the label, and reports the
/// allocation and its release under it.
class SPOKE_API allocation_label {
public:
  explicit allocation_label(const char* label) noexcept;
  allocation_label(const allocation_label&) = delete;
  allocation_label& operator=(const allocation_label&) = delete;
  ~allocation_label();

private:
  const char* outer_;
};

}  // namespace spoke::tools
