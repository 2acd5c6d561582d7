#pragma once

#include "backends/cuda/marker.hpp"
#include "backends/cuda/memory_pool.hpp"
#include "backends/cuda/transfers.hpp"

namespace spoke::backend::cuda {

/// What the streams of one GPU share.
struct resources {
  explicit resources(int ordinal);

  const gpu owner;
  const std::size_t memory_bytes;
  memory_pool memory{owner, memory_bytes};
  transfers mover{owner};
  device_clock clock;
};

class stream final : public backend::stream {
public:
  stream(resources& shared, owned_stream own)
      : shared_(shared), owned_(std::move(own)), handle_(owned_.get()) {}
  /// On a stream that stays the user's.
  stream(resources& shared, stream_handle given) : shared_(shared), handle_(given) {}

  void run(const launch& request) override;
  void run(const copy_command& copy) override;
  void run(const fill_command& fill) override;
  void run(const prefetch_command& prefetch) override;

  std::unique_ptr<backend::marker> record(bool timed) override;
  void follow(backend::marker& point) override;
  void synchronize() override;
  native_handle native() override { return handle(); }

private:
  /// Enters the GPU.
  stream_handle handle() const;
  void place_managed_memory(const format::kernel_facts& facts, std::span<const std::byte> closure);
  void* spill(std::span<const std::byte> closure);

  resources& shared_;
  const owned_stream owned_;
  const stream_handle handle_;
  /// Holds a closure that is too large for a parameter. The stream's order keeps its uses apart.
  owned_memory spilled_;
  std::size_t spilled_capacity_ = 0;
  std::shared_ptr<const time_origin> origin_;
  unsigned timed_markers_ = 0;
};

}  // namespace spoke::backend::cuda
