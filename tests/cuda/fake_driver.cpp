#include "cuda/fake_driver.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <mutex>
#include <set>
#include <span>

namespace {

namespace cuda = spoke::backend::cuda;
using cuda::status;
using fake_cuda::driver;
using std::size_t;

constexpr auto invalid_context = static_cast<status>(201);

struct allocation {
  size_t bytes;
  cuda::memory_type type;
};

using progress = decltype(fake_cuda::operation::finished);

struct event {
  float milliseconds = 0;
  progress finished;
};

void merge(progress& into, const progress& from) {
  for (const auto& [stream, count] : from) into[stream] = std::max(into[stream], count);
}

struct hardware {
  std::map<const void*, progress> streams;
  std::recursive_mutex mutex;
  std::map<const std::byte*, allocation, std::greater<>> memory;
  size_t used_bytes = 0;
  std::uintptr_t stream_count = 0;
  float milliseconds = 0;
  bool shut_down = false;
};

hardware& gpu() {
  static auto* const all = new hardware;
  return *all;
}

thread_local void* current_context = nullptr;

/// Counts the call, and fails as the real driver would or as the test asks.
template <typename Work>
status serve(const char* name, bool needs_context, const Work& work) {
  const std::lock_guard lock(gpu().mutex);
  ++driver()->calls[name];
  if (gpu().shut_down) return status::deinitialised;
  if (needs_context && !current_context) return invalid_context;
  if (const auto failure = driver()->failures.find(name); failure != driver()->failures.end())
    return failure->second;
  status result = status::success;
  work(result);
  return result;
}

status allocate(void** start, size_t bytes, cuda::memory_type type) {
  if (bytes > fake_cuda::memory_bytes - gpu().used_bytes) return status::out_of_memory;
  *start = std::aligned_alloc(256, bytes);
  gpu().memory[static_cast<std::byte*>(*start)] = {bytes, type};
  gpu().used_bytes += bytes;
  return status::success;
}

void release(void* start) {
  gpu().used_bytes -= gpu().memory.extract(static_cast<std::byte*>(start)).mapped().bytes;
  std::free(start);
}

cuda::memory_type type_of(const std::byte* address) {
  const auto found = gpu().memory.lower_bound(address);
  const bool known = found != gpu().memory.end() && address < found->first + found->second.bytes;
  return known ? found->second.type : cuda::memory_type::pageable;
}

/// The contexts that may reach others.
std::set<std::pair<void*, void*>> links;

int attribute_of(cuda::device_attribute which, int device) {
  using enum cuda::device_attribute;
  switch (which) {
    case max_block_threads:
    case max_block_x:
    case max_block_y: return 1024;
    case max_block_z: return 64;
    case multiprocessors: return fake_cuda::multiprocessors;
    case max_multiprocessor_threads: return device == 0 ? 2048 : 1024;
    case capability_major: return fake_cuda::architectures.at(device) / 10;
    case capability_minor: return fake_cuda::architectures.at(device) % 10;
    case max_block_shared_bytes: return 100 << 10;
    case concurrent_managed_access: return device == 0 ? 1 : 0;
    case pci_identity: return 0x233010de;
    default: return 1;
  }
}

void copy_rectangle(const cuda::rectangle_copy& copy) {
  for (size_t row = 0; row < copy.rows; ++row) {
    std::memcpy(static_cast<std::byte*>(const_cast<void*>(copy.to.address)) + row * copy.to.pitch,
                static_cast<const std::byte*>(copy.from.address) + row * copy.from.pitch, copy.row_bytes);
  }
}

void add_operation(const void* stream) {
  progress& own = gpu().streams[stream];
  merge(own, driver()->host.finished);
  ++own[stream];
  driver()->operations.push_back({stream, own});
}

void* new_stream() { return reinterpret_cast<void*>(++gpu().stream_count); }

void note(const fake_cuda::launch& launch) {
  driver()->launches.push_back(launch);
  gpu().milliseconds +=
      launch.entry.ends_with("_coarse") ? driver()->coarse_milliseconds : driver()->plain_milliseconds;
}

/// Its nodes are known by their numbers, from 1.
struct graph {
  std::vector<std::function<void()>> nodes;
  std::vector<std::pair<size_t, size_t>> edges;

  size_t add(std::span<const size_t> after, std::function<void()> work) {
    nodes.push_back(std::move(work));
    for (const size_t earlier : after) edges.emplace_back(earlier, nodes.size());
    return nodes.size();
  }
};

void fill(const cuda::fill_node& node) {
  for (size_t i = 0; i < node.count; ++i)
    std::memcpy(static_cast<std::byte*>(node.to) + i * node.value_bytes, &node.value, node.value_bytes);
}

void initialise() {
  std::atexit([] { gpu().shut_down = true; });
}

const char* name_of(status code) {
  return code == status::assertion ? "CUDA_ERROR_ASSERT" : "CUDA_ERROR_OTHER";
}

}  // namespace

std::atomic<int> fake_cuda::loaded_modules;

fake_cuda::held_state fake_cuda::driver() {
  static auto* const all = new state;
  return {std::unique_lock(gpu().mutex), *all};
}

extern "C" int getrusage(int /*who*/, rusage* usage) noexcept {
  *usage = {};
  usage->ru_majflt = driver()->major_faults;
  return 0;
}

// A function's body may set `result`. Functions are names, and contexts and streams are
// tokens.
#define DEFINE(needs_context, name, parameters, ...)                                           \
  extern "C" status name parameters {                                                          \
    return serve(#name, needs_context, [&]([[maybe_unused]] status& result) { __VA_ARGS__; }); \
  }
#define ANYWHERE(...) DEFINE(false, __VA_ARGS__)
#define IN_CONTEXT(...) DEFINE(true, __VA_ARGS__)

// clang-format off
// NOLINTBEGIN(readability-identifier-naming)
ANYWHERE(cuInit, (unsigned), initialise())
ANYWHERE(cuDriverGetVersion, (int* version), *version = 12080)
ANYWHERE(cuGetErrorName, (status code, const char** name), *name = name_of(code))
ANYWHERE(cuGetErrorString, (status, const char** text), *text = "the driver's words")
ANYWHERE(cuDeviceGetCount, (int* count), *count = fake_cuda::architectures.size())
ANYWHERE(cuDeviceGet, (int* device, int ordinal), *device = ordinal)
ANYWHERE(cuDeviceGetName, (char* name, int size, int), std::strncpy(name, "Fake GPU", size))
ANYWHERE(cuDeviceGetAttribute, (int* value, cuda::device_attribute which, int device), *value = attribute_of(which, device))
ANYWHERE(cuDeviceTotalMem_v2, (size_t* bytes, int), *bytes = fake_cuda::memory_bytes)
ANYWHERE(cuDeviceGetUuid_v2, (unsigned char* uuid, int device), std::fill_n(uuid, 16, device + 1))
ANYWHERE(cuDeviceGetPCIBusId, (char* address, int size, int device), std::snprintf(address, size, "0000:%02x:00.0", device))
ANYWHERE(cuDeviceGetP2PAttribute, (int* value, cuda::peer_attribute which, int, int), *value = which == cuda::peer_attribute::access)
IN_CONTEXT(cuCtxEnablePeerAccess, (void* peer, unsigned), if (!links.emplace(current_context, peer).second) result = status::peer_already_enabled)
IN_CONTEXT(cuCtxDisablePeerAccess, (void* peer), if (links.erase({current_context, peer}) == 0) result = status::peer_not_enabled)
IN_CONTEXT(cuStreamCreateWithPriority, (void** stream, unsigned, int), *stream = new_stream())
ANYWHERE(cuDevicePrimaryCtxRetain, (const void** context, int device), *context = &fake_cuda::architectures.at(device))
ANYWHERE(cuCtxGetCurrent, (void** context), *context = current_context)
ANYWHERE(cuCtxSetCurrent, (void* context), current_context = context)
ANYWHERE(cuStreamDestroy_v2, (void*), )
ANYWHERE(cuEventDestroy_v2, (const event* old), delete old)
IN_CONTEXT(cuCtxSynchronize, (), )
IN_CONTEXT(cuCtxGetLimit, (size_t* bytes, cuda::limit), *bytes = 1024)
IN_CONTEXT(cuCtxSetLimit, (cuda::limit, size_t), )
IN_CONTEXT(cuMemGetInfo_v2, (size_t* free, size_t* total), *total = fake_cuda::memory_bytes; *free = *total - gpu().used_bytes)
IN_CONTEXT(cuMemAlloc_v2, (void** start, size_t bytes), result = allocate(start, bytes, cuda::memory_type::device))
IN_CONTEXT(cuMemAllocManaged, (void** start, size_t bytes, unsigned), result = allocate(start, bytes, cuda::memory_type::device))
IN_CONTEXT(cuMemHostAlloc, (void** start, size_t bytes, unsigned), result = allocate(start, bytes, cuda::memory_type::host))
IN_CONTEXT(cuMemFree_v2, (void* start), release(start))
IN_CONTEXT(cuMemGetAddressRange_v2, (const void** start, size_t* bytes, const std::byte* address), const auto found = gpu().memory.lower_bound(address); *start = found->first; *bytes = found->second.bytes)
IN_CONTEXT(cuMemFreeHost, (void* start), release(start))
IN_CONTEXT(cuPointerGetAttributes, (unsigned, void*, cuda::memory_type** type, const std::byte* address), **type = type_of(address))
IN_CONTEXT(cuMemcpyAsync, (void* to, const void* from, size_t bytes, void* stream), std::memcpy(to, from, bytes); add_operation(stream))
IN_CONTEXT(cuMemcpy2DAsync_v2, (const cuda::rectangle_copy* copy, void*), copy_rectangle(*copy))
IN_CONTEXT(cuMemsetD8Async, (unsigned char* to, unsigned char value, size_t count, void* stream), std::fill_n(to, count, value); add_operation(stream))
IN_CONTEXT(cuMemsetD16Async, (unsigned short* to, unsigned short value, size_t count, void* stream), std::fill_n(to, count, value); add_operation(stream))
IN_CONTEXT(cuMemsetD32Async, (unsigned* to, unsigned value, size_t count, void* stream), std::fill_n(to, count, value); add_operation(stream))
IN_CONTEXT(cuMemPrefetchAsync, (const void*, size_t bytes, int, void*), driver()->prefetches.push_back(bytes))
IN_CONTEXT(cuMemAdvise, (const void*, size_t, cuda::advice, int), )
IN_CONTEXT(cuStreamCreate, (void** stream, unsigned), *stream = new_stream())
IN_CONTEXT(cuStreamSynchronize, (void* stream), merge(driver()->host.finished, gpu().streams[stream]))
IN_CONTEXT(cuStreamWaitEvent, (void* stream, const event* point, unsigned), merge(gpu().streams[stream], point->finished))
IN_CONTEXT(cuEventCreate, (event** made, unsigned), *made = new event)
IN_CONTEXT(cuEventRecord, (event* point, void* stream), *point = {gpu().milliseconds, gpu().streams[stream]})
IN_CONTEXT(cuEventQuery, (event*), )
IN_CONTEXT(cuEventSynchronize, (const event* point), merge(driver()->host.finished, point->finished))
IN_CONTEXT(cuEventElapsedTime, (float* elapsed, const event* start, const event* end), *elapsed = end->milliseconds - start->milliseconds)
IN_CONTEXT(cuModuleLoadDataEx, (void** module, const void*, unsigned, void*, void**), *module = current_context; ++fake_cuda::loaded_modules)
IN_CONTEXT(cuModuleGetFunction, (const char** function, void*, const char* name), *function = strdup(name))
IN_CONTEXT(cuFuncGetAttribute, (int* threads, cuda::function_attribute, void*), *threads = 1024)
IN_CONTEXT(cuFuncSetAttribute, (void*, cuda::function_attribute, int), )
IN_CONTEXT(cuGraphCreate, (graph** made, unsigned), *made = new graph)
ANYWHERE(cuGraphDestroy, (const graph* old), delete old)
ANYWHERE(cuGraphExecDestroy, (const graph* old), delete old)
IN_CONTEXT(cuGraphAddEmptyNode, (size_t* node, graph* whole, const size_t* after, size_t count), *node = whole->add({after, count}, [] {}))
IN_CONTEXT(cuGraphAddKernelNode, (size_t* node, graph* whole, const size_t* after, size_t count, const cuda::kernel_node* how),
           *node = whole->add({after, count}, [what = *how] { note({reinterpret_cast<const char*>(what.function), what.blocks, what.block, what.local_bytes, false}); }))
IN_CONTEXT(cuGraphAddMemcpyNode, (size_t* node, graph* whole, const size_t* after, size_t count, const cuda::copy_node* how, void*),
           *node = whole->add({after, count}, [what = *how] { std::memcpy(const_cast<void*>(what.to.address), what.from.address, what.row_bytes); }))
IN_CONTEXT(cuGraphAddMemsetNode, (size_t* node, graph* whole, const size_t* after, size_t count, const cuda::fill_node* how, void*),
           *node = whole->add({after, count}, [what = *how] { fill(what); }))
IN_CONTEXT(cuGraphAddDependencies_v2, (graph* whole, const size_t* from, const size_t* to, void*, size_t), whole->edges.emplace_back(*from, *to))
IN_CONTEXT(cuGraphInstantiateWithFlags, (graph** made, const graph* whole, unsigned long long), *made = new graph(*whole); driver()->graph_edges = whole->edges)
IN_CONTEXT(cuGraphLaunch, (const graph* whole, void*), for (const auto& node : whole->nodes) node())
IN_CONTEXT(cuLaunchKernelEx, (const cuda::launch_configuration* how, const char* entry, void**, void**),
           note({entry, how->blocks, how->block, how->local_bytes, how->attribute_count == 1}); add_operation(how->stream))
// NOLINTEND(readability-identifier-naming)
// clang-format on
