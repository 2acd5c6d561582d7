#include "backends/cuda/marker.hpp"

#include "support/clock.hpp"

#include <cmath>

namespace spoke::backend::cuda {
namespace {

/// Within this time the two clocks drift apart by a microsecond or two.
constexpr std::uint64_t origin_lifetime_ns = 100'000'000;

}  // namespace

std::shared_ptr<const time_origin> device_clock::recent_origin() {
  const std::lock_guard lock(mutex_);
  if (origin_ && now_ns() - origin_->host_ns < origin_lifetime_ns) return origin_;
  if (!idle_stream_) idle_stream_ = create_stream();
  owned_event event = create_event(true);
  cuEventRecord(event.get(), idle_stream_.get());
  cuEventSynchronize(event.get());
  // Reading the host's clock last makes device times a little late, so that none precedes its submission.
  return origin_ = std::make_shared<const time_origin>(std::move(event), now_ns());
}

marker::marker(const gpu& owner, stream_handle stream, std::shared_ptr<const time_origin> origin)
    : owner_(owner), origin_(std::move(origin)), event_(create_event(origin_ != nullptr)) {
  cuEventRecord(event(), stream);
}

bool marker::reached() {
  owner_.enter();
  return cuEventQuery.succeeds_unless(status::not_ready, event());
}

void marker::wait() {
  owner_.enter();
  cuEventSynchronize(event());
}

std::uint64_t marker::timestamp() {
  owner_.enter();
  float milliseconds = 0;
  cuEventElapsedTime(&milliseconds, origin_->event.get(), event());
  return origin_->host_ns + std::llround(static_cast<double>(milliseconds) * 1e6);
}

}  // namespace spoke::backend::cuda
