#pragma once

#include "backends/interface/backend.hpp"
#include "format/message_ring.hpp"

#include <atomic>
#include <mutex>

namespace spoke::backend::spirv {

/// The host's end of format/message_ring.hpp, for one device. Any thread may call.
class messages {
public:
  /// Allocates it on first use.
  format::message_ring& ring(backend::device& owner);

  /// Prints what kernels have posted. If one has failed, ends the program.
  void print() {
    if (format::message_ring* const posted = ring_.load(std::memory_order_acquire)) print(*posted);
  }

private:
  void print(format::message_ring& posted);

  std::mutex mutex_;
  std::atomic<format::message_ring*> ring_{nullptr};
};

}  // namespace spoke::backend::spirv
