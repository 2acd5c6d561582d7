#pragma once

#include "backends/cuda/gpu.hpp"

#include <array>
#include <mutex>

namespace spoke::backend::cuda {

/// A coarse entry is nearly always the faster, but that depends on caches and registers. So a kernel's first
/// large launches are timed, with each entry in turn.
/// Any thread that has entered the GPU may call.
class trial {
public:
  /// Whether the user asks for the coarse entry whatever the launch's size.
  static bool is_always_coarse() { return first_verdict() == verdict::coarse; }

  /// For a launch that cannot be timed.
  bool favours_coarse() const { return verdict_.load(std::memory_order_relaxed) != verdict::plain; }

  /// Calls `launch(coarse)` once. `size` is the launch's, so that unequal ones can be compared.
  template <typename Launch>
  void run(stream_handle stream, std::uint64_t size, const Launch& launch) {
    if (const verdict known = verdict_.load(std::memory_order_relaxed); known != verdict::open) [[likely]]
      return launch(known == verdict::coarse);
    const std::lock_guard lock(mutex_);
    if (started_ == heats_.size()) {
      judge();
      return launch(verdict_ != verdict::plain);
    }
    heat& next = heats_[started_] = {create_event(true), create_event(true), size};
    cuEventRecord(next.start.get(), stream);
    launch(started_ % 2 == 0);
    cuEventRecord(next.end.get(), stream);
    ++started_;
  }

private:
  enum class verdict { open, plain, coarse };

  struct heat {
    owned_event start;
    owned_event end;
    std::uint64_t size = 0;
  };

  static verdict first_verdict();
  /// Does nothing until every heat has finished.
  void judge();

  std::atomic<verdict> verdict_{first_verdict()};
  std::mutex mutex_;
  /// The first launch of each entry meets cold caches.
  std::array<heat, 4> heats_;
  std::size_t started_ = 0;
  unsigned unjudged_launches_ = 0;
};

}  // namespace spoke::backend::cuda
