#pragma once

#include "backends/interface/backend.hpp"
#include "backends/spirv/grid.hpp"

#include <deque>
#include <mutex>

namespace spoke::backend::spirv {

class device;

/// A driver's kernel object. It holds its arguments, so one thread at a time may launch it.
class kernel : public backend::kernel {
public:
  std::size_t max_group_size() const override { return limits.max_group_size; }

  kernel_kind kind = kernel_kind::range;
  format::kernel_facts facts;
  grid_limits limits{};
  std::mutex launching;
};

/// A driver's in-order queue, and the stream's commands in terms of the few that both drivers have.
class channel : public backend::stream {
public:
  explicit channel(device& owner) : owner_(owner) {}

  void run(const launch& request) final;
  void run(const copy_command& command) final;
  void run(const fill_command& command) final;
  void synchronize() final;
  using stream::run;

  /// Whether all its commands have finished. No more may be added once this has been asked.
  bool has_drained();

protected:
  /// Holds on to something until the commands added so far have finished.
  void keep_while_busy(std::shared_ptr<const void> needed);
  /// By default, one by one.
  virtual void copy_rows(const copy_command& command);

private:
  /// `local_bytes` is 0 if the kernel has no parameter for local memory.
  virtual void start(kernel& code, const grid& planned, std::span<const std::byte> parameters,
                     std::size_t local_bytes) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// The pattern's size is a power of two, at most device::longest_pattern, and divides the address.
  virtual void fill(void* to, std::span<const std::byte> pattern, std::size_t bytes) = 0;
  virtual void finish() = 0;

  /// A copy of `bytes` that the device can read.
  std::shared_ptr<void> stage(std::span<const std::byte> bytes);
  void release_kept();

  device& owner_;
  std::mutex keeping_;
  std::deque<std::pair<std::unique_ptr<marker>, std::shared_ptr<const void>>> kept_;
  std::unique_ptr<marker> last_;
};

}  // namespace spoke::backend::spirv
