// The test driver's device, memory, modules and kernels.
#include "level_zero_driver.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <map>
#include <string>

struct _ze_driver_handle_t {};
struct _ze_device_handle_t {};
struct _ze_context_handle_t {};
struct _ze_module_handle_t {
  cl_program program;
  ze_context_handle_t context;
};
struct _ze_module_build_log_handle_t {
  std::string text;
};

namespace test_driver {
namespace {

constexpr std::uint32_t max_group_items = 1024;
constexpr std::uint32_t widths[] = {8, 16, 32};
_ze_driver_handle_t the_driver;
_ze_device_handle_t the_device;

struct memory {
  std::mutex mutex;
  std::map<const void*, allocation, std::greater<>> by_start;
};
/// Programs free memory while they exit.
memory& all = *new memory;

template <typename T>
T device_info(cl_device_info question) {
  T value{};
  clGetDeviceInfo(opencl().id, question, sizeof value, &value, nullptr);
  return value;
}

/// Only Intel's OpenCL has sub-groups that may diverge, as a GPU's do.
bool has_sub_groups() { return device_info<cl_uint>(CL_DEVICE_VENDOR_ID) == 0x8086; }

ze_result_t answer_with_one(std::uint32_t* count, auto* place, auto fill) {
  if (*count != 0 && place) fill(*place);
  *count = 1;
  return ZE_RESULT_SUCCESS;
}

ze_result_t allocate(ze_context_handle_t context, ze_memory_type_t type, std::size_t bytes,
                     std::size_t alignment, void** address) {
  if (alignment > 128) return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
  void* const start =
      clSVMAlloc(opencl().context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, bytes, 0);
  if (!start) return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  const std::lock_guard lock(all.mutex);
  all.by_start[start] = {static_cast<char*>(start), bytes, type, context};
  *address = start;
  return ZE_RESULT_SUCCESS;
}

ze_result_t create_module(ze_context_handle_t context, ze_device_handle_t, const ze_module_desc_t* wanted,
                          ze_module_handle_t* module, ze_module_build_log_handle_t* log) {
  require(wanted->stype == ZE_STRUCTURE_TYPE_MODULE_DESC, "a module's descriptor has the wrong type");
  const std::uint8_t* code = wanted->pInputModule;
  cl_program program = wanted->format == ZE_MODULE_FORMAT_NATIVE
                           ? clCreateProgramWithBinary(opencl().context, 1, &opencl().id, &wanted->inputSize,
                                                       &code, nullptr, nullptr)
                           : clCreateProgramWithIL(opencl().context, code, wanted->inputSize, nullptr);
  const bool built = program && clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS;
  std::vector<char> text(1 << 16);
  if (program)
    clGetProgramBuildInfo(program, opencl().id, CL_PROGRAM_BUILD_LOG, text.size() - 1, text.data(), nullptr);
  if (log) *log = new _ze_module_build_log_handle_t{text.data()};
  if (!built) return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  *module = new _ze_module_handle_t{program, context};
  return ZE_RESULT_SUCCESS;
}

}  // namespace

const opencl_device& opencl() {
  static const opencl_device first = [] {
    opencl_device found;
    cl_platform_id platform = nullptr;
    if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS) return found;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &found.id, nullptr) != CL_SUCCESS) return found;
    found.context = clCreateContext(nullptr, 1, &found.id, nullptr, nullptr, nullptr);
    return found;
  }();
  return first;
}

std::optional<allocation> allocation_at(const void* address) {
  const std::lock_guard lock(all.mutex);
  const auto found = all.by_start.lower_bound(address);
  if (found == all.by_start.end() || address >= found->second.start + found->second.bytes)
    return std::nullopt;
  return found->second;
}

std::uint64_t ticks_now() {
  const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(now.count() * clock_rate) % (std::uint64_t{1} << clock_bits);
}

}  // namespace test_driver

using namespace test_driver;

TEST_DRIVER_TABLE(Global, ze_global_dditable_t) {
  table.pfnInit = [](ze_init_flags_t) {
    return opencl().context ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
  };
}

TEST_DRIVER_TABLE(Driver, ze_driver_dditable_t) {
  table.pfnGet = [](std::uint32_t* count, ze_driver_handle_t* drivers) {
    return answer_with_one(count, drivers, [](auto& driver) { driver = &the_driver; });
  };
  table.pfnGetApiVersion = [](auto, ze_api_version_t* version) {
    *version = ZE_API_VERSION_1_3;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetProperties = [](auto, ze_driver_properties_t* properties) {
    // Its binaries are those of the OpenCL driver beneath it.
    properties->driverVersion = device_info<cl_uint>(CL_DEVICE_VENDOR_ID);
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetExtensionProperties = [](auto, std::uint32_t* count, auto) {
    *count = 0;
    return ZE_RESULT_SUCCESS;
  };
}

TEST_DRIVER_TABLE(Device, ze_device_dditable_t) {
  table.pfnGet = [](auto, std::uint32_t* count, ze_device_handle_t* devices) {
    return answer_with_one(count, devices, [](auto& device) { device = &the_device; });
  };
  table.pfnGetProperties = [](auto, ze_device_properties_t* device) {
    device->type = ZE_DEVICE_TYPE_GPU;
    std::strcpy(device->name, "Level Zero test driver");
    device->maxMemAllocSize = device_info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    device->coreClockRate = 1000;
    device->numSlices = device->numSubslicesPerSlice = 1;
    device->numEUsPerSubslice = device_info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
    // Its meaning changed with version 1.2.
    device->timerResolution =
        device->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 ? clock_rate : 1'000'000'000 / clock_rate;
    device->timestampValidBits = clock_bits;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetComputeProperties = [](auto, ze_device_compute_properties_t* compute) {
    compute->maxTotalGroupSize = compute->maxGroupSizeX = compute->maxGroupSizeY = compute->maxGroupSizeZ =
        max_group_items;
    compute->maxGroupCountX = compute->maxGroupCountY = compute->maxGroupCountZ = UINT32_MAX;
    compute->maxSharedLocalMemory = 64 << 10;
    compute->numSubGroupSizes = has_sub_groups() ? std::size(widths) : 0;
    std::ranges::copy(widths, compute->subGroupSizes);
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetModuleProperties = [](auto, ze_device_module_properties_t* module) {
    module->spirvVersionSupported = ZE_MAKE_VERSION(1, 4);
    module->flags = ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
    if (device_info<cl_device_fp_config>(CL_DEVICE_HALF_FP_CONFIG))
      module->flags |= ZE_DEVICE_MODULE_FLAG_FP16;
    module->maxArgumentsSize = 1024;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetCommandQueueGroupProperties = [](auto, std::uint32_t* count,
                                               ze_command_queue_group_properties_t* groups) {
    for (std::uint32_t i = 0; groups && i < std::min(*count, compute_group + 1); ++i) {
      groups[i].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
      if (i == compute_group) groups[i].flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
      groups[i].maxMemoryFillPatternSize = longest_pattern;
      groups[i].numQueues = 1;
    }
    *count = compute_group + 1;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetMemoryProperties = [](auto, std::uint32_t* count, ze_device_memory_properties_t* modules) {
    return answer_with_one(
        count, modules, [](auto& one) { one.totalSize = device_info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE); });
  };
  table.pfnGetCacheProperties = [](auto, std::uint32_t* count, ze_device_cache_properties_t* caches) {
    return answer_with_one(count, caches, [](auto& one) { one.cacheSize = 4 << 20; });
  };
  table.pfnGetMemoryAccessProperties = [](auto, ze_device_memory_access_properties_t* access) {
    access->hostAllocCapabilities = access->deviceAllocCapabilities =
        access->sharedSingleDeviceAllocCapabilities =
            ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetGlobalTimestamps = [](auto, std::uint64_t* host, std::uint64_t* device) {
    *host = 0;
    *device = ticks_now();
    return ZE_RESULT_SUCCESS;
  };
}

TEST_DRIVER_TABLE(Context, ze_context_dditable_t) {
  table.pfnCreate = [](auto, auto, ze_context_handle_t* context) {
    *context = new _ze_context_handle_t;
    return ZE_RESULT_SUCCESS;
  };
}

TEST_DRIVER_TABLE(Mem, ze_mem_dditable_t) {
  table.pfnAllocHost = [](auto context, auto, std::size_t bytes, std::size_t alignment, void** address) {
    return allocate(context, ZE_MEMORY_TYPE_HOST, bytes, alignment, address);
  };
  table.pfnAllocDevice = [](auto context, auto, std::size_t bytes, std::size_t alignment, auto,
                            void** address) {
    return allocate(context, ZE_MEMORY_TYPE_DEVICE, bytes, alignment, address);
  };
  table.pfnAllocShared = [](auto context, auto, auto, std::size_t bytes, std::size_t alignment, auto,
                            void** address) {
    return allocate(context, ZE_MEMORY_TYPE_SHARED, bytes, alignment, address);
  };
  table.pfnFree = [](auto context, void* address) {
    const std::lock_guard lock(all.mutex);
    const auto freed = all.by_start.extract(address);
    require(freed && freed.mapped().context == context, "zeMemFree is given no allocation of its context");
    clSVMFree(opencl().context, address);
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetAllocProperties = [](auto, const void* address, ze_memory_allocation_properties_t* properties,
                                   auto) {
    const auto found = allocation_at(address);
    properties->type = found ? found->type : ZE_MEMORY_TYPE_UNKNOWN;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetAddressRange = [](auto, const void* address, void** start, std::size_t* bytes) {
    const auto found = allocation_at(address);
    if (!found) return ZE_RESULT_ERROR_UNKNOWN;
    *start = found->start;
    *bytes = found->bytes;
    return ZE_RESULT_SUCCESS;
  };
}

TEST_DRIVER_TABLE(Module, ze_module_dditable_t) {
  table.pfnCreate = create_module;
  table.pfnGetNativeBinary = [](ze_module_handle_t module, std::size_t* bytes, std::uint8_t* binary) {
    return result_of(
        binary ? clGetProgramInfo(module->program, CL_PROGRAM_BINARIES, sizeof binary, &binary, nullptr)
               : clGetProgramInfo(module->program, CL_PROGRAM_BINARY_SIZES, sizeof *bytes, bytes, nullptr));
  };
}

TEST_DRIVER_TABLE(ModuleBuildLog, ze_module_build_log_dditable_t) {
  table.pfnGetString = [](ze_module_build_log_handle_t log, std::size_t* bytes, char* text) {
    if (text) std::snprintf(text, *bytes, "%s", log->text.c_str());
    *bytes = log->text.size() + 1;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnDestroy = [](ze_module_build_log_handle_t log) {
    delete log;
    return ZE_RESULT_SUCCESS;
  };
}

TEST_DRIVER_TABLE(Kernel, ze_kernel_dditable_t) {
  table.pfnCreate = [](ze_module_handle_t module, const ze_kernel_desc_t* wanted,
                       ze_kernel_handle_t* kernel) {
    cl_kernel made = clCreateKernel(module->program, wanted->pKernelName, nullptr);
    if (!made) return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    *kernel = new _ze_kernel_handle_t{made, module->context};
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetProperties = [](ze_kernel_handle_t kernel, ze_kernel_properties_t* properties) {
    clGetKernelInfo(kernel->kernel, CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &properties->numKernelArgs, nullptr);
    properties->maxSubgroupSize = widths[1];
    properties->maxNumSubgroups = max_group_items / widths[1];
    return ZE_RESULT_SUCCESS;
  };
  table.pfnSetIndirectAccess = [](ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t flags) {
    kernel->indirect = flags;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnSetGroupSize = [](ze_kernel_handle_t kernel, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    const auto lock = exclusive(kernel->in_use);
    if (x * y * z == 0 || x * y * z > max_group_items) return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
    std::ranges::copy(std::array{x, y, z}, kernel->group);
    return ZE_RESULT_SUCCESS;
  };
  table.pfnSuggestGroupSize = [](auto, auto, auto, auto, std::uint32_t* x, std::uint32_t* y,
                                 std::uint32_t* z) {
    *x = *y = *z = 1;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnSetArgumentValue = [](ze_kernel_handle_t kernel, std::uint32_t index, std::size_t bytes,
                                 const void* value) {
    const auto lock = exclusive(kernel->in_use);
    if (bytes == sizeof(void*) && value && allocation_at(*static_cast<void* const*>(value))) {
      // A closure may also be one pointer, which OpenCL takes only as a value.
      if (clSetKernelArgSVMPointer(kernel->kernel, index, *static_cast<void* const*>(value)) == CL_SUCCESS)
        return ZE_RESULT_SUCCESS;
    }
    return result_of(clSetKernelArg(kernel->kernel, index, bytes, value));
  };
}
