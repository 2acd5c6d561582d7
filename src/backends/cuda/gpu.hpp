// One GPU as the driver sees it, and owners for the driver's handles.
#pragma once

#include "backends/cuda/driver.hpp"

#include <atomic>
#include <memory>

namespace spoke::backend::cuda {

/// Any thread may call.
class gpu {
public:
  explicit gpu(int ordinal) {
    cuDeviceGet(&handle_, ordinal);
    architecture_ =
        attribute(device_attribute::capability_major) * 10 + attribute(device_attribute::capability_minor);
  }

  int handle() const { return handle_; }

  unsigned attribute(device_attribute which) const {
    int value = 0;
    cuDeviceGetAttribute(&value, which, handle_);
    return value;
  }

  /// 90 for compute capability 9.0.
  unsigned architecture() const { return architecture_; }

  /// Makes the primary context current on this thread, as the calls that follow need. Making that context
  /// takes a good part of a second, so listing devices does not.
  void enter() const {
    context_handle primary = primary_.load(std::memory_order_acquire);
    if (!primary) [[unlikely]] {
      cuDevicePrimaryCtxRetain(&primary, handle_);
      primary_.store(primary, std::memory_order_release);
    }
    // CUDA libraries in the same program may have changed it.
    context_handle current = nullptr;
    cuCtxGetCurrent(&current);
    if (current != primary) cuCtxSetCurrent(primary);
  }

  bool was_entered() const { return primary_.load(std::memory_order_acquire) != nullptr; }

private:
  int handle_ = 0;
  unsigned architecture_ = 0;
  mutable std::atomic<context_handle> primary_{nullptr};
};

/// Enters a GPU for a call that concerns no queue, and then gives the thread back any context that it had.
class visit {
public:
  explicit visit(const gpu& owner) {
    cuCtxGetCurrent(&earlier_);
    owner.enter();
  }
  visit(const visit&) = delete;
  visit& operator=(const visit&) = delete;
  ~visit() {
    if (earlier_) cuCtxSetCurrent.unchecked(earlier_);
  }

private:
  context_handle earlier_ = nullptr;
};

/// Releasing fails only if the device already has, and a wait reports that.
struct release_handle {
  void operator()(stream_handle stream) const { cuStreamDestroy.unchecked(stream); }
  void operator()(event_handle event) const { cuEventDestroy.unchecked(event); }
  void operator()(graph_handle graph) const { cuGraphDestroy.unchecked(graph); }
  void operator()(executable_handle graph) const { cuGraphExecDestroy.unchecked(graph); }
  void operator()(void* device_memory) const { cuMemFree.unchecked(device_memory); }
};

using owned_stream = std::unique_ptr<CUstream_st, release_handle>;
using owned_event = std::unique_ptr<CUevent_st, release_handle>;
using owned_memory = std::unique_ptr<void, release_handle>;

// These make their objects on the GPU that the thread has entered.

inline owned_stream create_stream() {
  stream_handle stream = nullptr;
  cuStreamCreate(&stream, stream_non_blocking);
  return owned_stream(stream);
}

inline owned_event create_event(bool timed) {
  event_handle event = nullptr;
  cuEventCreate(&event, timed ? 0 : event_without_timing);
  return owned_event(event);
}

}  // namespace spoke::backend::cuda
