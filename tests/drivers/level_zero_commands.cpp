// The test driver's events and immediate command lists.
#include "level_zero_driver.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

struct _ze_event_pool_handle_t {
  ze_context_handle_t context;
  bool host_visible;
  std::vector<bool> taken;
};

struct _ze_event_handle_t {
  ze_event_pool_handle_t pool;
  /// The command that signals it. Until there is one, this is an event that the host can signal.
  cl_event signal;
  bool has_command = false;
  /// The commands that wait for it.
  std::vector<cl_event> waiters = {};
};

struct _ze_command_list_handle_t {
  cl_command_queue queue;
  ze_context_handle_t context;
  std::uint32_t group;
  /// Whether a command has been added since the last barrier. The specification lets the next overlap it, and
  /// no test means that to happen.
  bool unordered = false;
  std::mutex in_use = {};
};

namespace test_driver {
namespace {

/// Guards every event's fields.
std::mutex& events = *new std::mutex;

bool is_complete(cl_event event) {
  cl_int status = CL_QUEUED;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status == CL_COMPLETE;
}

cl_event unsignalled() { return clCreateUserEvent(opencl().context, nullptr); }

/// What every command may be given.
struct ordering {
  ze_event_handle_t signal;
  std::uint32_t wait_count;
  ze_event_handle_t* waits;
};

/// `enqueue` takes the queue, and a place for its event.
ze_result_t append(ze_command_list_handle_t list, ordering order, bool is_barrier, auto enqueue) {
  const auto own = exclusive(list->in_use);
  require(is_barrier || !list->unordered, "a command may overlap the one before it");
  list->unordered = is_barrier ? list->unordered && order.wait_count != 0 : true;

  const std::lock_guard lock(events);
  for (ze_event_handle_t awaited : std::span(order.waits, order.wait_count)) {
    require(awaited->pool->context == list->context, "a command waits for an event of another context");
    clEnqueueBarrierWithWaitList(list->queue, 1, &awaited->signal, &awaited->waiters.emplace_back());
  }
  cl_event done = nullptr;
  const cl_int status = enqueue(list->queue, order.signal ? &done : nullptr);
  if (done) {
    require(order.signal->pool->context == list->context, "a command signals an event of another context");
    require(!std::exchange(order.signal->has_command, true), "an event is signalled twice without a reset");
    clReleaseEvent(std::exchange(order.signal->signal, done));
  }
  clFlush(list->queue);
  return result_of(status);
}

void require_range(ze_command_list_handle_t list, const void* address, std::size_t bytes) {
  const auto found = allocation_at(address);
  if (!found) return;
  require(found->context == list->context, "a command uses memory of another context");
  require(static_cast<const char*>(address) + bytes <= found->start + found->bytes,
          "a command runs past its allocation");
}

ze_result_t launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel, const ze_group_count_t* groups,
                   ze_event_handle_t signal, std::uint32_t wait_count, ze_event_handle_t* waits) {
  const auto lock = exclusive(kernel->in_use);
  require(list->group == compute_group, "a kernel is given to engines that only copy");
  require(kernel->context == list->context, "a kernel belongs to another context");
  require(kernel->group[0] != 0, "a kernel has no group size");
  require(std::popcount(kernel->indirect) == 3, "a kernel may not reach every kind of memory");
  const std::size_t* group = kernel->group;
  const std::size_t items[] = {group[0] * groups->groupCountX, group[1] * groups->groupCountY,
                               group[2] * groups->groupCountZ};
  return append(list, {signal, wait_count, waits}, false, [&](cl_command_queue queue, cl_event* done) {
    return clEnqueueNDRangeKernel(queue, kernel->kernel, 3, nullptr, items, group, 0, nullptr, done);
  });
}

}  // namespace
}  // namespace test_driver

using namespace test_driver;

TEST_DRIVER_TABLE(EventPool, ze_event_pool_dditable_t) {
  table.pfnCreate = [](auto context, const ze_event_pool_desc_t* wanted, auto, auto,
                       ze_event_pool_handle_t* pool) {
    *pool = new _ze_event_pool_handle_t{context, (wanted->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE) != 0,
                                        std::vector<bool>(wanted->count)};
    return ZE_RESULT_SUCCESS;
  };
}

TEST_DRIVER_TABLE(Event, ze_event_dditable_t) {
  table.pfnCreate = [](ze_event_pool_handle_t pool, const ze_event_desc_t* wanted, ze_event_handle_t* event) {
    require(wanted->index < pool->taken.size() && !pool->taken[wanted->index],
            "an event's place is not free");
    pool->taken[wanted->index] = true;
    *event = new _ze_event_handle_t{pool, unsignalled()};
    return ZE_RESULT_SUCCESS;
  };
  table.pfnHostSignal = [](ze_event_handle_t event) {
    return result_of(clSetUserEventStatus(event->signal, CL_COMPLETE));
  };
  table.pfnQueryStatus = [](ze_event_handle_t event) {
    require(event->pool->host_visible, "the host asks about an event that it cannot see");
    const std::lock_guard lock(events);
    return is_complete(event->signal) ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
  };
  table.pfnHostSynchronize = [](ze_event_handle_t event, std::uint64_t) {
    require(event->pool->host_visible, "the host waits for an event that it cannot see");
    return result_of(clWaitForEvents(1, &event->signal));
  };
  table.pfnHostReset = [](ze_event_handle_t event) {
    const std::lock_guard lock(events);
    require(!event->has_command || is_complete(event->signal),
            "an event is reset before its command signals it");
    require(std::ranges::all_of(event->waiters, is_complete),
            "an event is reset while a command waits for it");
    std::ranges::for_each(event->waiters, clReleaseEvent);
    clReleaseEvent(event->signal);
    *event = {event->pool, unsignalled()};
    return ZE_RESULT_SUCCESS;
  };
}

TEST_DRIVER_TABLE(CommandList, ze_command_list_dditable_t) {
  table.pfnCreateImmediate = [](auto context, auto, const ze_command_queue_desc_t* wanted,
                                ze_command_list_handle_t* list) {
    require(wanted->ordinal <= compute_group && wanted->index == 0, "there is no such engine");
    cl_command_queue queue =
        clCreateCommandQueueWithProperties(opencl().context, opencl().id, nullptr, nullptr);
    *list = new _ze_command_list_handle_t{queue, context, wanted->ordinal};
    return ZE_RESULT_SUCCESS;
  };
  table.pfnDestroy = [](ze_command_list_handle_t list) {
    require(!list->unordered, "a list is destroyed, and nothing has shown that its last command has ended");
    clReleaseCommandQueue(list->queue);
    delete list;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnAppendLaunchKernel = launch;
  table.pfnAppendBarrier = [](auto list, auto signal, auto wait_count, auto waits) {
    return append(list, {signal, wait_count, waits}, true, [](cl_command_queue queue, cl_event* done) {
      return done ? clEnqueueMarkerWithWaitList(queue, 0, nullptr, done) : CL_SUCCESS;
    });
  };
  table.pfnAppendMemoryCopy = [](auto list, void* to, const void* from, std::size_t bytes, auto signal,
                                 auto wait_count, auto waits) {
    require_range(list, to, bytes);
    require_range(list, from, bytes);
    return append(list, {signal, wait_count, waits}, false, [&](cl_command_queue queue, cl_event* done) {
      return clEnqueueSVMMemcpy(queue, CL_FALSE, to, from, bytes, 0, nullptr, done);
    });
  };
  table.pfnAppendMemoryCopyRegion = [](auto list, void* to, const ze_copy_region_t* target,
                                       std::uint32_t to_pitch, auto, const void* from,
                                       const ze_copy_region_t* source, std::uint32_t from_pitch, auto,
                                       auto signal, auto wait_count, auto waits) {
    require(std::memcmp(target, source, sizeof *source) == 0 &&
                source->originX + source->originY + source->originZ + source->depth == 0,
            "this driver copies only flat regions from their corners");
    require_range(list, to, std::size_t{to_pitch} * (source->height - 1) + source->width);
    require_range(list, from, std::size_t{from_pitch} * (source->height - 1) + source->width);
    return append(list, {signal, wait_count, waits}, false, [&](cl_command_queue queue, cl_event* done) {
      std::vector<cl_event> rows(source->height);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        clEnqueueSVMMemcpy(queue, CL_FALSE, static_cast<char*>(to) + row * to_pitch,
                           static_cast<const char*>(from) + row * from_pitch, source->width, 0, nullptr,
                           &rows[row]);
      }
      const cl_int status = clEnqueueMarkerWithWaitList(queue, rows.size(), rows.data(), done);
      for (cl_event row : rows) clReleaseEvent(row);
      return status;
    });
  };
  table.pfnAppendMemoryFill = [](auto list, void* to, const void* pattern, std::size_t pattern_bytes,
                                 std::size_t bytes, auto signal, auto wait_count, auto waits) {
    require(std::has_single_bit(pattern_bytes) && pattern_bytes <= longest_pattern,
            "a pattern has a size that is not allowed");
    require_range(list, to, bytes);
    return append(list, {signal, wait_count, waits}, false, [&](cl_command_queue queue, cl_event* done) {
      return clEnqueueSVMMemFill(queue, to, pattern, pattern_bytes, bytes, 0, nullptr, done);
    });
  };
  table.pfnAppendMemoryPrefetch = [](auto, const void* address, std::size_t) {
    const auto found = allocation_at(address);
    require(found && found->type == ZE_MEMORY_TYPE_SHARED, "only shared memory can be prefetched");
    return ZE_RESULT_SUCCESS;
  };
  table.pfnAppendWriteGlobalTimestamp = [](auto list, std::uint64_t* to, auto signal, auto wait_count,
                                           auto waits) {
    require(allocation_at(to).has_value(), "a timestamp goes to memory that the device cannot reach");
    return append(list, {signal, wait_count, waits}, false, [&](cl_command_queue queue, cl_event* done) {
      const auto write = [](void* argument) { **static_cast<std::uint64_t**>(argument) = ticks_now(); };
      return clEnqueueNativeKernel(queue, write, &to, sizeof to, 0, nullptr, nullptr, 0, nullptr, done);
    });
  };
}
