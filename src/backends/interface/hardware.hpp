// What a driver may know about the hardware itself.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

/// Each fact, and the aspect of the devices that know it.
#define SPOKE_FOR_EACH_HARDWARE_FACT(X)                             \
  X(uuid, ext_intel_device_info_uuid)                               \
  X(pci_address, ext_intel_pci_address)                             \
  X(device_id, ext_intel_device_id)                                 \
  X(memory_clock_rate, ext_intel_memory_clock_rate)                 \
  X(memory_bus_width, ext_intel_memory_bus_width)                   \
  X(max_mem_bandwidth, ext_intel_max_mem_bandwidth)                 \
  X(gpu_eu_count, ext_intel_gpu_eu_count)                           \
  X(gpu_eu_simd_width, ext_intel_gpu_eu_simd_width)                 \
  X(gpu_slices, ext_intel_gpu_slices)                               \
  X(gpu_subslices_per_slice, ext_intel_gpu_subslices_per_slice)     \
  X(gpu_eu_count_per_subslice, ext_intel_gpu_eu_count_per_subslice) \
  X(gpu_hw_threads_per_eu, ext_intel_gpu_hw_threads_per_eu)

namespace spoke::backend {

/// The names and units are those of sycl_ext_intel_device_info.
struct hardware_facts {
  std::optional<std::array<unsigned char, 16>> uuid;
  std::optional<std::string> pci_address;
  std::optional<std::uint64_t> max_mem_bandwidth;
  std::optional<std::uint32_t> device_id, memory_clock_rate, memory_bus_width;
  std::optional<std::uint32_t> gpu_eu_count, gpu_eu_simd_width, gpu_slices, gpu_subslices_per_slice,
      gpu_eu_count_per_subslice, gpu_hw_threads_per_eu;
};

}  // namespace spoke::backend
