#include "backends/level_zero/description.hpp"

#include <algorithm>

namespace spoke::backend::level_zero {
namespace {

using sycl::aspect;

constexpr std::uint64_t ns_per_second = 1'000'000'000;
/// Of Intel's GPUs. Level Zero has no query for it.
constexpr std::uint32_t cache_line_bytes = 64;

bool has_extension(ze_driver_handle_t driver, std::string_view name) {
  return std::ranges::any_of(
      list_of(ze_driver_extension_properties_t{}, zeDriverGetExtensionProperties, driver),
      [&](const auto& extension) { return extension.name == name; });
}

void describe_identity(hardware& gpu, spirv::description& found) {
  auto driver = blank<ze_driver_properties_t>(ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
  zeDriverGetProperties(gpu.driver, &driver);
  auto device = blank<ze_device_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2);
  zeDeviceGetProperties(gpu.device, &device);

  found.name = device.name;
  found.vendor_id = device.vendorId;
  found.vendor =
      device.vendorId == 0x8086 ? "Intel Corporation" : concat("vendor 0x", std::hex, device.vendorId);
  found.version = concat("device 0x", std::hex, device.deviceId);
  found.driver_version = std::to_string(driver.driverVersion);
  found.backend_version = api_version_of(gpu.driver);
  using sycl::info::device_type;
  found.set_type(device.type == ZE_DEVICE_TYPE_GPU   ? device_type::gpu
                 : device.type == ZE_DEVICE_TYPE_CPU ? device_type::cpu
                                                     : device_type::accelerator);
  found.max_compute_units =
      std::max(device.numSlices * device.numSubslicesPerSlice * device.numEUsPerSubslice, 1U);
  found.max_clock_frequency = device.coreClockRate;
  found.max_mem_alloc_size = device.maxMemAllocSize;
  found.error_correction_support = device.flags & ZE_DEVICE_PROPERTY_FLAG_ECC;
  found.host_unified_memory = device.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;

  gpu.clock_rate = std::max<std::uint64_t>(device.timerResolution, 1);
  gpu.clock_mask =
      device.timestampValidBits < 64 ? (std::uint64_t{1} << device.timestampValidBits) - 1 : UINT64_MAX;
  found.profiling_timer_resolution = std::max<std::uint64_t>(ns_per_second / gpu.clock_rate, 1);
}

void describe_memory(const hardware& gpu, spirv::description& found) {
  const auto memory = blank<ze_device_memory_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
  for (const auto& module : list_of(memory, zeDeviceGetMemoryProperties, gpu.device)) {
    found.global_mem_size += module.totalSize;
  }
  if (has_extension(gpu.driver, ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME)) found.allow_large_allocations();
  const auto cache = blank<ze_device_cache_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES);
  for (const auto& level : list_of(cache, zeDeviceGetCacheProperties, gpu.device)) {
    found.global_mem_cache_size = std::max(found.global_mem_cache_size, level.cacheSize);
  }
  found.global_mem_cache_line_size = cache_line_bytes;
  found.local_mem_type = sycl::info::local_mem_type::local;

  auto access =
      blank<ze_device_memory_access_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
  zeDeviceGetMemoryAccessProperties(gpu.device, &access);
  const ze_memory_access_cap_flags_t host = access.hostAllocCapabilities;
  const ze_memory_access_cap_flags_t shared = access.sharedSingleDeviceAllocCapabilities;
  if (!(host & shared & access.deviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW)) {
    found.obstacle = "it lacks host, shared or device allocations";
    return;
  }
  found.add_aspects(
      {{aspect::usm_device_allocations, true},
       {aspect::usm_host_allocations, true},
       {aspect::usm_shared_allocations, true},
       {aspect::usm_atomic_host_allocations, host & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC},
       {aspect::usm_atomic_shared_allocations, shared & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC},
       {aspect::usm_system_allocations,
        access.sharedSystemAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW}});
}

void describe_kernels(hardware& gpu, spirv::description& found) {
  auto atomics = blank<ze_float_atomic_ext_properties_t>(ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES);
  auto module = blank<ze_device_module_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
  if (has_extension(gpu.driver, ZE_FLOAT_ATOMICS_EXT_NAME)) module.pNext = &atomics;
  zeDeviceGetModuleProperties(gpu.device, &module);
  if (module.spirvVersionSupported == 0) found.obstacle = "its driver does not take SPIR-V";
  found.add_aspects({{aspect::fp16, module.flags & ZE_DEVICE_MODULE_FLAG_FP16},
                     {aspect::fp64, module.flags & ZE_DEVICE_MODULE_FLAG_FP64},
                     {aspect::atomic64, module.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS},
                     {aspect::queue_profiling, true}});
  found.exact_division = module.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT;
  found.features.minor_version = ZE_MINOR_VERSION(module.spirvVersionSupported);
  constexpr unsigned add = ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD;
  found.features.float_add = (atomics.fp32Flags & add) == add;
  found.features.double_add = (atomics.fp64Flags & add) == add;

  auto compute = blank<ze_device_compute_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
  zeDeviceGetComputeProperties(gpu.device, &compute);
  found.max_work_group_size = compute.maxTotalGroupSize;
  found.max_axis_sizes = {compute.maxGroupSizeX, compute.maxGroupSizeY, compute.maxGroupSizeZ};
  found.local_mem_size = compute.maxSharedLocalMemory;
  gpu.max_groups = {compute.maxGroupCountX, compute.maxGroupCountY, compute.maxGroupCountZ};
  const std::vector<std::size_t> widths(compute.subGroupSizes,
                                        compute.subGroupSizes + compute.numSubGroupSizes);
  found.adopt_limits(widths, module.maxArgumentsSize);
}

void choose_engines(hardware& gpu, spirv::description& found) {
  const auto groups =
      list_of(blank<ze_command_queue_group_properties_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES),
              zeDeviceGetCommandQueueGroupProperties, gpu.device);
  constexpr unsigned needed =
      ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
  const auto chosen =
      std::ranges::find_if(groups, [](const auto& group) { return (group.flags & needed) == needed; });
  if (chosen == groups.end()) {
    found.obstacle = "it has no engine that runs both kernels and copies";
    return;
  }
  gpu.compute_group = chosen - groups.begin();
  gpu.longest_pattern = chosen->maxMemoryFillPatternSize;
}

}  // namespace

std::string api_version_of(ze_driver_handle_t driver) {
  ze_api_version_t version = ZE_API_VERSION_1_0;
  zeDriverGetApiVersion(driver, &version);
  return concat(ZE_MAJOR_VERSION(version), '.', ZE_MINOR_VERSION(version));
}

spirv::description describe(hardware& gpu) {
  spirv::description found;
  describe_identity(gpu, found);
  describe_kernels(gpu, found);
  describe_memory(gpu, found);
  choose_engines(gpu, found);

  // Level Zero has no query for these, so everything is assumed.
  using scope = sycl::memory_scope;
  found.atomic_memory_order_capabilities = orders_up_to(sycl::memory_order::seq_cst);
  found.atomic_fence_order_capabilities = found.atomic_memory_order_capabilities;
  found.atomic_memory_scope_capabilities = scopes_between(scope::sub_group, scope::system);
  found.atomic_fence_scope_capabilities = scopes_between(scope::work_item, scope::system);
  return found;
}

}  // namespace spoke::backend::level_zero
