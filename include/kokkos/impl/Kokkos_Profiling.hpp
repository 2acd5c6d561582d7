// Kokkos::Tools and Kokkos::Profiling: Kokkos's names for <spoke/tools.hpp>.
#pragma once

#include <kokkos/detail/tuning.hpp>
#include <spoke/tools.hpp>

#include <algorithm>
#include <cstdint>
#include <string>

#define KOKKOSP_INTERFACE_VERSION 20240906
static_assert(KOKKOSP_INTERFACE_VERSION == spoke::tools::interface_version);

using Kokkos_Profiling_SpaceHandle = spoke::tools::space_handle;
using Kokkos_Profiling_KokkosPDeviceInfo = spoke::tools::device_record;
using Kokkos_Tools_ToolSettings = spoke::tools::tool_settings;
using Kokkos_Tools_ToolProgrammingInterface = spoke::tools::tool_actions;

namespace Kokkos::Tools {

using SpaceHandle = spoke::tools::space_handle;
using spoke::tools::make_space_handle;

namespace Experimental {

using EventSet = spoke::tools::callbacks;
using ToolSettings = spoke::tools::tool_settings;
using ToolProgrammingInterface = spoke::tools::tool_actions;

using spoke::tools::get_callbacks;
using spoke::tools::set_callbacks;
inline void pause_tools() { spoke::tools::pause(); }
inline void resume_tools() { spoke::tools::resume(); }

// set_begin_fence_callback and so on.
#define SPOKE_TOOL_CALLBACK(member, setter, symbol, ...)                     \
  inline void set_##setter##_callback(decltype(EventSet::member) callback) { \
    EventSet all = get_callbacks();                                          \
    all.member = callback;                                                   \
    set_callbacks(all);                                                      \
  }
#include <spoke/tool_callbacks.def>
#undef SPOKE_TOOL_CALLBACK

enum struct DeviceType { Serial, OpenMP, Cuda, HIP, OpenMPTarget, HPX, Threads, SYCL, OpenACC, Unknown };
static_assert(static_cast<std::uint32_t>(DeviceType::SYCL) == spoke::tools::identifier::sycl_type);

inline constexpr std::uint32_t num_type_bits = spoke::tools::identifier::type_bits;
inline constexpr std::uint32_t num_device_bits = spoke::tools::identifier::device_bits;
inline constexpr std::uint32_t num_instance_bits = spoke::tools::identifier::instance_bits;

struct ExecutionSpaceIdentifier {
  DeviceType type;
  std::uint32_t device_id;
  std::uint32_t instance_id;
};

constexpr DeviceType devicetype_from_uint32t(std::uint32_t type) {
  return static_cast<DeviceType>(std::min(type, static_cast<std::uint32_t>(DeviceType::Unknown)));
}

constexpr ExecutionSpaceIdentifier identifier_from_devid(std::uint32_t id) {
  const auto parts = spoke::tools::identifier::unpack(id);
  return {devicetype_from_uint32t(parts.type), parts.device, parts.instance};
}

enum SpecialSynchronizationCases : int {
  GlobalDeviceSynchronization = 1,
  DeepCopyResourceSynchronization = 2
};

/// What stands for the device and the instance in the identifier of such a fence.
constexpr std::uint32_t int_for_synchronization_reason(SpecialSynchronizationCases reason) {
  return reason == DeepCopyResourceSynchronization ? (1U << (num_device_bits + num_instance_bits)) - 1 : 0;
}

/// An execution space has `static constexpr DeviceType impl_device_type` and `uint32_t impl_tool_id() const`.
template <typename Space>
struct DeviceTypeTraits {
  static constexpr DeviceType id = Space::impl_device_type;
  static int device_id(const Space& space) { return identifier_from_devid(space.impl_tool_id()).device_id; }
};

template <typename Space>
constexpr std::uint32_t device_id_root() {
  return spoke::tools::identifier{static_cast<std::uint32_t>(DeviceTypeTraits<Space>::id)}.pack();
}

template <typename Space>
std::uint32_t device_id(const Space& space) noexcept {
  return space.impl_tool_id();
}

}  // namespace Experimental

/// Whether any callback is set, or the program runs under `spoke profile`.
inline bool profileLibraryLoaded() { return spoke::tools::active(); }

inline void beginParallelFor(const std::string& label, std::uint32_t id, std::uint64_t* handle) {
  *handle = spoke::tools::begin_kernel(spoke::tools::pattern::parallel_for, label.c_str(), id);
}
inline void beginParallelReduce(const std::string& label, std::uint32_t id, std::uint64_t* handle) {
  *handle = spoke::tools::begin_kernel(spoke::tools::pattern::parallel_reduce, label.c_str(), id);
}
inline void beginParallelScan(const std::string& label, std::uint32_t id, std::uint64_t* handle) {
  *handle = spoke::tools::begin_kernel(spoke::tools::pattern::parallel_scan, label.c_str(), id);
}
inline void endParallelFor(std::uint64_t handle) {
  spoke::tools::end_kernel(spoke::tools::pattern::parallel_for, handle);
}
inline void endParallelReduce(std::uint64_t handle) {
  spoke::tools::end_kernel(spoke::tools::pattern::parallel_reduce, handle);
}
inline void endParallelScan(std::uint64_t handle) {
  spoke::tools::end_kernel(spoke::tools::pattern::parallel_scan, handle);
}

inline void beginFence(const std::string& label, std::uint32_t id, std::uint64_t* handle) {
  *handle = spoke::tools::begin_fence(label.c_str(), id);
}
inline void endFence(std::uint64_t handle) { spoke::tools::end_fence(handle); }

inline void beginDeepCopy(const SpaceHandle& to_space, const std::string& to_label, const void* to,
                          const SpaceHandle& from_space, const std::string& from_label, const void* from,
                          std::uint64_t bytes) {
  spoke::tools::begin_copy({to_space.name, to_label.c_str(), to}, {from_space.name, from_label.c_str(), from},
                           bytes);
}
inline void endDeepCopy() { spoke::tools::end_copy(); }

inline void allocateData(const SpaceHandle& space, const std::string& label, const void* address,
                         std::uint64_t bytes) {
  spoke::tools::allocated({space.name, label.c_str(), address}, bytes);
}
inline void deallocateData(const SpaceHandle& space, const std::string& label, const void* address,
                           std::uint64_t bytes) {
  spoke::tools::deallocated({space.name, label.c_str(), address}, bytes);
}

inline void pushRegion(const std::string& label) { spoke::tools::push_region(label.c_str()); }
inline void popRegion() { spoke::tools::pop_region(); }
inline void markEvent(const std::string& label) { spoke::tools::mark(label.c_str()); }

inline void createProfileSection(const std::string& label, std::uint32_t* section) {
  *section = spoke::tools::create_section(label.c_str());
}
inline void startSection(std::uint32_t section) { spoke::tools::start_section(section); }
inline void stopSection(std::uint32_t section) { spoke::tools::stop_section(section); }
inline void destroyProfileSection(std::uint32_t section) { spoke::tools::destroy_section(section); }

inline void syncDualView(const std::string& label, const void* address, bool to_device) {
  spoke::tools::dual_view_synced(label.c_str(), address, to_device);
}
inline void modifyDualView(const std::string& label, const void* address, bool on_device) {
  spoke::tools::dual_view_modified(label.c_str(), address, on_device);
}

inline void declareMetadata(const std::string& key, const std::string& value) {
  spoke::tools::declare_metadata(key.c_str(), value.c_str());
}
inline bool printHelp(const std::string& program) { return spoke::tools::print_help(program.c_str()); }

}  // namespace Kokkos::Tools

namespace Kokkos::Profiling {

// Kokkos has these under both names.
using namespace Kokkos::Tools;

using KokkosPDeviceInfo = spoke::tools::device_record;

/// A region that ends with its scope.
class [[nodiscard]] ScopedRegion {
public:
  explicit ScopedRegion(const std::string& label) { pushRegion(label); }
  ScopedRegion(const ScopedRegion&) = delete;
  ScopedRegion& operator=(const ScopedRegion&) = delete;
  ~ScopedRegion() { popRegion(); }
};

/// A stretch of time that may start and stop many times, and need not nest with others.
class [[nodiscard]] ProfilingSection {
public:
  explicit ProfilingSection(const std::string& label)
      : section_(spoke::tools::create_section(label.c_str())) {}
  ProfilingSection(const ProfilingSection&) = delete;
  ProfilingSection& operator=(const ProfilingSection&) = delete;
  ~ProfilingSection() { destroyProfileSection(section_); }

  void start() { startSection(section_); }
  void stop() { stopSection(section_); }

private:
  std::uint32_t section_;
};

}  // namespace Kokkos::Profiling
