#pragma once

#include "backends/cuda/gpu.hpp"
#include "backends/interface/backend.hpp"

#include <mutex>

namespace spoke::backend::cuda {

/// An event whose time on the host's clock is known.
struct time_origin {
  owned_event event;
  std::uint64_t host_ns;
};

/// The driver tells only the time between two events, as a `float`, so the origin must be recent.
class device_clock {
public:
  /// Any thread that has entered the GPU may call.
  std::shared_ptr<const time_origin> recent_origin();

private:
  std::mutex mutex_;
  owned_stream idle_stream_;
  std::shared_ptr<const time_origin> origin_;
};

class marker final : public backend::marker {
public:
  /// It is timed if it has an origin.
  marker(const gpu& owner, stream_handle stream, std::shared_ptr<const time_origin> origin);

  bool reached() override;
  void wait() override;
  std::uint64_t timestamp() override;
  native_handle native() override { return event(); }

  event_handle event() const { return event_.get(); }

private:
  const gpu& owner_;
  const std::shared_ptr<const time_origin> origin_;
  const owned_event event_;
};

}  // namespace spoke::backend::cuda
