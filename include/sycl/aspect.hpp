#pragma once

#include <type_traits>

#define SPOKE_FOR_EACH_ASPECT(X)         \
  X(cpu)                                 \
  X(gpu)                                 \
  X(accelerator)                         \
  X(custom)                              \
  X(emulated)                            \
  X(host_debuggable)                     \
  X(fp16)                                \
  X(fp64)                                \
  X(atomic64)                            \
  X(image)                               \
  X(online_compiler)                     \
  X(online_linker)                       \
  X(queue_profiling)                     \
  X(usm_device_allocations)              \
  X(usm_host_allocations)                \
  X(usm_atomic_host_allocations)         \
  X(usm_shared_allocations)              \
  X(usm_atomic_shared_allocations)       \
  X(usm_system_allocations)              \
  X(ext_intel_pci_address)               \
  X(ext_intel_device_info_uuid)          \
  X(ext_intel_device_id)                 \
  X(ext_intel_free_memory)               \
  X(ext_intel_memory_clock_rate)         \
  X(ext_intel_memory_bus_width)          \
  X(ext_intel_max_mem_bandwidth)         \
  X(ext_intel_gpu_eu_count)              \
  X(ext_intel_gpu_eu_simd_width)         \
  X(ext_intel_gpu_slices)                \
  X(ext_intel_gpu_subslices_per_slice)   \
  X(ext_intel_gpu_eu_count_per_subslice) \
  X(ext_intel_gpu_hw_threads_per_eu)     \
  X(ext_intel_matrix)                    \
  X(ext_intel_legacy_image)              \
  X(ext_oneapi_graph)                    \
  X(ext_oneapi_limited_graph)            \
  X(ext_oneapi_async_memory_alloc)       \
  X(ext_oneapi_virtual_mem)              \
  X(ext_oneapi_chunk)                    \
  X(ext_oneapi_fragment)

namespace sycl {

/// Images store these values, so new aspects go last.
enum class aspect : int {
#define SPOKE_ENUMERATOR(name) name,
  SPOKE_FOR_EACH_ASPECT(SPOKE_ENUMERATOR)
#undef SPOKE_ENUMERATOR
};

// The device is not known until the program runs, so any aspect is possible and none is certain.
template <aspect>
struct any_device_has : std::true_type {};
template <aspect>
struct all_devices_have : std::false_type {};
template <aspect A>
inline constexpr bool any_device_has_v = any_device_has<A>::value;
template <aspect A>
inline constexpr bool all_devices_have_v = all_devices_have<A>::value;

}  // namespace sycl
