// The part of NVIDIA's driver API that Spoke uses, declared here so that the build needs no CUDA toolkit.
// Device addresses are written as pointers, which the driver's ABI passes in the same way.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// Global, as in cuda.h, since programs pass these to CUDA's libraries.
struct CUctx_st;
struct CUstream_st;
struct CUevent_st;

namespace spoke::backend::cuda {

using context_handle = CUctx_st*;
using module_handle = struct CUmod_st*;
using function_handle = struct CUfunc_st*;
using stream_handle = CUstream_st*;
using event_handle = CUevent_st*;
using graph_handle = struct CUgraph_st*;
using node_handle = struct CUgraphNode_st*;
using executable_handle = struct CUgraphExec_st*;

enum class status : int {
  success = 0,
  out_of_memory = 2,
  deinitialised = 4,
  no_device = 100,
  not_ready = 600,
  illegal_address = 700,
  peer_already_enabled = 704,
  peer_not_enabled = 705,
  assertion = 710,
  illegal_instruction = 715,
  misaligned_address = 716,
  invalid_address_space = 717,
  launch_failed = 719,
};

enum class device_attribute : int {
  max_block_threads = 1,
  max_block_x = 2,
  max_block_y = 3,
  max_block_z = 4,
  clock_khz = 13,
  multiprocessors = 16,
  integrated = 18,
  ecc_enabled = 32,
  memory_clock_khz = 36,
  memory_bus_bits = 37,
  l2_cache_bytes = 38,
  max_multiprocessor_threads = 39,
  capability_major = 75,
  capability_minor = 76,
  managed_memory = 83,
  host_native_atomics = 86,
  pageable_memory_access = 88,
  concurrent_managed_access = 89,
  max_block_shared_bytes = 97,
  /// From CUDA 12.8. The lower half is the vendor's.
  pci_identity = 139,
};

enum class limit : int { stack_bytes = 0 };

enum class function_attribute : int {
  max_block_threads = 0,
  private_bytes = 3,
  max_dynamic_shared_bytes = 8,
};

enum class peer_attribute : int { access = 2, atomics = 3 };
enum class jit_option : int { error_log = 5, error_log_bytes = 6, line_information = 13 };
enum class advice : int { prefer = 3, stop_preferring = 4, map_for = 5, stop_mapping_for = 6 };
enum class pointer_attribute : int { memory_type = 2 };
enum class memory_type : int { pageable = 0, host = 1, device = 2, any = 4 };

inline constexpr int host_as_device = -1;
inline constexpr unsigned stream_non_blocking = 1;
inline constexpr unsigned event_without_timing = 2;
inline constexpr unsigned managed_for_every_stream = 1;
inline constexpr unsigned host_memory_for_every_device = 3;

/// CUDA_MEMCPY2D.
struct rectangle_copy {
  struct side {
    std::size_t x = 0;
    std::size_t y = 0;
    memory_type type = memory_type::any;
    const void* host_address = nullptr;
    const void* address = nullptr;
    void* array = nullptr;
    std::size_t pitch = 0;
  };
  side from;
  side to;
  std::size_t row_bytes;
  std::size_t rows;
};

/// CUlaunchAttribute.
struct launch_attribute {
  enum : std::uint64_t { start_early = 6 } which;
  int value[16];
};

/// CUlaunchConfig.
struct launch_configuration {
  std::array<unsigned, 3> blocks;
  std::array<unsigned, 3> block;
  unsigned local_bytes;
  stream_handle stream;
  const launch_attribute* attributes = nullptr;
  unsigned attribute_count = 0;
};

/// CUDA_KERNEL_NODE_PARAMS_v1.
struct kernel_node {
  function_handle function;
  std::array<unsigned, 3> blocks;
  std::array<unsigned, 3> block;
  unsigned local_bytes;
  void** arguments;
  void** extra = nullptr;
};

/// CUDA_MEMSET_NODE_PARAMS.
struct fill_node {
  void* to;
  std::size_t pitch = 0;
  unsigned value = 0;
  unsigned value_bytes;
  std::size_t count;
  std::size_t rows = 1;
};

/// CUDA_MEMCPY3D.
struct copy_node {
  struct side {
    std::size_t place[4] = {};
    memory_type type = memory_type::any;
    const void* host_address = nullptr;
    const void* address = nullptr;
    void* array = nullptr;
    void* reserved = nullptr;
    std::size_t pitch = 0;
    std::size_t rows = 0;
  };
  side from;
  side to;
  std::size_t row_bytes;
  std::size_t rows = 1;
  std::size_t slices = 1;
};

/// CUgraphEdgeData, for a kernel that starts early.
struct early_edge {
  unsigned char from_port = 1;
  unsigned char to_port = 0;
  unsigned char type = 1;
  unsigned char reserved[5] = {};
};

/// The node that is made, its graph, and the nodes that it follows.
#define SPOKE_NEW_NODE node_handle*, graph_handle, const node_handle*, std::size_t

// The name, the suffix of the symbol that has these parameters, and the parameters.
#define SPOKE_FOR_EACH_CUDA_CALL(X)                                                           \
  X(cuInit, "", unsigned)                                                                     \
  X(cuDriverGetVersion, "", int*)                                                             \
  X(cuGetErrorName, "", status, const char**)                                                 \
  X(cuGetErrorString, "", status, const char**)                                               \
  X(cuDeviceGetCount, "", int*)                                                               \
  X(cuDeviceGet, "", int*, int)                                                               \
  X(cuDeviceGetName, "", char*, int, int)                                                     \
  X(cuDeviceGetAttribute, "", int*, device_attribute, int)                                    \
  X(cuDeviceTotalMem, "_v2", std::size_t*, int)                                               \
  X(cuDeviceGetUuid, "_v2", unsigned char*, int)                                              \
  X(cuDeviceGetPCIBusId, "", char*, int, int)                                                 \
  X(cuDeviceGetP2PAttribute, "", int*, peer_attribute, int, int)                              \
  X(cuCtxEnablePeerAccess, "", context_handle, unsigned)                                      \
  X(cuCtxDisablePeerAccess, "", context_handle)                                               \
  X(cuDevicePrimaryCtxRetain, "", context_handle*, int)                                       \
  X(cuCtxGetCurrent, "", context_handle*)                                                     \
  X(cuCtxSetCurrent, "", context_handle)                                                      \
  X(cuCtxGetLimit, "", std::size_t*, limit)                                                   \
  X(cuCtxSetLimit, "", limit, std::size_t)                                                    \
  X(cuCtxSynchronize, "")                                                                     \
  X(cuMemGetInfo, "_v2", std::size_t*, std::size_t*)                                          \
  X(cuMemAlloc, "_v2", void**, std::size_t)                                                   \
  X(cuMemAllocManaged, "", void**, std::size_t, unsigned)                                     \
  X(cuMemHostAlloc, "", void**, std::size_t, unsigned)                                        \
  X(cuMemFree, "_v2", void*)                                                                  \
  X(cuMemGetAddressRange, "_v2", void**, std::size_t*, const void*)                           \
  X(cuMemFreeHost, "", void*)                                                                 \
  X(cuPointerGetAttributes, "", unsigned, const pointer_attribute*, void**, const void*)      \
  X(cuMemcpyAsync, "", void*, const void*, std::size_t, stream_handle)                        \
  X(cuMemcpy2DAsync, "_v2", const rectangle_copy*, stream_handle)                             \
  X(cuMemsetD8Async, "", void*, unsigned char, std::size_t, stream_handle)                    \
  X(cuMemsetD16Async, "", void*, unsigned short, std::size_t, stream_handle)                  \
  X(cuMemsetD32Async, "", void*, unsigned, std::size_t, stream_handle)                        \
  X(cuMemPrefetchAsync, "", const void*, std::size_t, int, stream_handle)                     \
  X(cuMemAdvise, "", const void*, std::size_t, advice, int)                                   \
  X(cuStreamCreate, "", stream_handle*, unsigned)                                             \
  X(cuStreamCreateWithPriority, "", stream_handle*, unsigned, int)                            \
  X(cuStreamDestroy, "_v2", stream_handle)                                                    \
  X(cuStreamSynchronize, "", stream_handle)                                                   \
  X(cuStreamWaitEvent, "", stream_handle, event_handle, unsigned)                             \
  X(cuEventCreate, "", event_handle*, unsigned)                                               \
  X(cuEventDestroy, "_v2", event_handle)                                                      \
  X(cuEventRecord, "", event_handle, stream_handle)                                           \
  X(cuEventQuery, "", event_handle)                                                           \
  X(cuEventSynchronize, "", event_handle)                                                     \
  X(cuEventElapsedTime, "", float*, event_handle, event_handle)                               \
  X(cuModuleLoadDataEx, "", module_handle*, const void*, unsigned, const jit_option*, void**) \
  X(cuModuleGetFunction, "", function_handle*, module_handle, const char*)                    \
  X(cuFuncGetAttribute, "", int*, function_attribute, function_handle)                        \
  X(cuFuncSetAttribute, "", function_handle, function_attribute, int)                         \
  X(cuGraphCreate, "", graph_handle*, unsigned)                                               \
  X(cuGraphDestroy, "", graph_handle)                                                         \
  X(cuGraphAddEmptyNode, "", SPOKE_NEW_NODE)                                                  \
  X(cuGraphAddKernelNode, "", SPOKE_NEW_NODE, const kernel_node*)                             \
  X(cuGraphAddMemcpyNode, "", SPOKE_NEW_NODE, const copy_node*, context_handle)               \
  X(cuGraphAddMemsetNode, "", SPOKE_NEW_NODE, const fill_node*, context_handle)               \
  X(cuGraphInstantiateWithFlags, "", executable_handle*, graph_handle, unsigned long long)    \
  X(cuGraphExecDestroy, "", executable_handle)                                                \
  X(cuGraphLaunch, "", executable_handle, stream_handle)                                      \
  X(cuLaunchKernelEx, "", const launch_configuration*, function_handle, void**, void**)

/// Throws a sycl::exception with the call, the driver's code and, where it is known, the likely cause.
[[noreturn]] void fail_call(const char* name, status result);

template <typename... Parameters>
struct driver_call {
  const char* name;
  /// Leaves the result to the caller.
  status (*unchecked)(Parameters...) = nullptr;

  void check(status result) const {
    if (result != status::success) [[unlikely]]
      fail_call(name, result);
  }

  void operator()(Parameters... arguments) const { check(unchecked(arguments...)); }

  /// Returns false for the one failure that the caller expects.
  bool succeeds_unless(status expected, Parameters... arguments) const {
    const status result = unchecked(arguments...);
    if (result != expected) check(result);
    return result != expected;
  }
};

// Each may be called once `open_driver` has returned.
#define SPOKE_DECLARE(name, suffix, ...) inline constinit driver_call<__VA_ARGS__> name{#name};
SPOKE_FOR_EACH_CUDA_CALL(SPOKE_DECLARE)
#undef SPOKE_DECLARE

/// Its `unchecked` is null before CUDA 12.3.
inline constinit driver_call<graph_handle, const node_handle*, const node_handle*, const early_edge*,
                             std::size_t>
    cuGraphAddDependencies{"cuGraphAddDependencies"};  // NOLINT(readability-identifier-naming)

/// Loads and initialises the driver, or throws a sycl::exception that says why it cannot.
void open_driver();

}  // namespace spoke::backend::cuda
