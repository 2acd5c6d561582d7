// Level Zero's loader. Spoke uses nothing newer than version 1.2 of the specification.
#pragma once

#include "backends/spirv/driver_call.hpp"

#include <level_zero/ze_api.h>

#include <cstdint>
#include <vector>

namespace spoke::backend::level_zero {

inline bool is_out_of_memory(ze_result_t status) {
  return status == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY || status == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
         status == ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
}

inline void check(const char* call, ze_result_t status) {
  if (status == ZE_RESULT_SUCCESS) [[likely]]
    return;
  fail(is_out_of_memory(status) ? sycl::errc::memory_allocation : sycl::errc::runtime, call,
       " failed with Level Zero error 0x", std::hex, static_cast<unsigned>(status), '.');
}

// clang-format off
#define SPOKE_FOR_EACH_LEVEL_ZERO_CALL(X)                                                                    \
  X(zeInit) X(zeDriverGet) X(zeDriverGetApiVersion) X(zeDriverGetProperties)                                 \
  X(zeDriverGetExtensionProperties) X(zeDeviceGet) X(zeDeviceGetProperties) X(zeDeviceGetComputeProperties)  \
  X(zeDeviceGetModuleProperties) X(zeDeviceGetMemoryProperties) X(zeDeviceGetMemoryAccessProperties)         \
  X(zeDeviceGetCacheProperties) X(zeDeviceGetCommandQueueGroupProperties) X(zeDeviceGetGlobalTimestamps)     \
  X(zeContextCreate) X(zeMemAllocHost) X(zeMemAllocDevice) X(zeMemAllocShared) X(zeMemFree)                  \
  X(zeMemGetAddressRange) X(zeCommandListCreateImmediate) X(zeCommandListDestroy)                            \
  X(zeCommandListAppendBarrier) X(zeCommandListAppendLaunchKernel) X(zeCommandListAppendMemoryCopy)          \
  X(zeCommandListAppendMemoryFill) X(zeCommandListAppendMemoryPrefetch)                                      \
  X(zeCommandListAppendMemoryCopyRegion)                                                                     \
  X(zeCommandListAppendWriteGlobalTimestamp) X(zeMemGetAllocProperties)                                      \
  X(zeEventPoolCreate) X(zeEventCreate) X(zeEventHostReset) X(zeEventHostSynchronize) X(zeEventQueryStatus)  \
  X(zeModuleCreate) X(zeModuleGetNativeBinary) X(zeModuleBuildLogGetString) X(zeModuleBuildLogDestroy)       \
  X(zeKernelCreate) X(zeKernelGetProperties) X(zeKernelSetIndirectAccess) X(zeKernelSetGroupSize)            \
  X(zeKernelSetArgumentValue) X(zeKernelSuggestGroupSize)
// clang-format on

// Each may be called once the backend has been discovered.
#define SPOKE_DECLARE(name) inline constinit spirv::driver_call<decltype(::name), check> name{#name};
SPOKE_FOR_EACH_LEVEL_ZERO_CALL(SPOKE_DECLARE)
#undef SPOKE_DECLARE

/// One of Level Zero's structures, zeroed but for its type.
template <typename Structure>
Structure blank(ze_structure_type_t type) {
  Structure made{};  // NOLINT(bugprone-invalid-enum-default-initialization): the driver fills them in.
  made.stype = type;
  return made;
}

/// The answer of a call that is made twice, first for the count. Each element starts as `initial`.
template <typename T>
std::vector<T> list_of(const T& initial, const auto& call, auto... question) {
  std::uint32_t count = 0;
  call(question..., &count, nullptr);
  std::vector<T> values(count, initial);
  if (count != 0) call(question..., &count, values.data());
  return values;
}

}  // namespace spoke::backend::level_zero
