#pragma once

#include "backends/level_zero/description.hpp"

namespace spoke::backend::level_zero {

struct kernel final : spirv::kernel {
  native_handle native() override { return handle; }
  native_handle native_program() override { return module; }

  ze_module_handle_t module = nullptr;
  ze_kernel_handle_t handle = nullptr;
};

/// An event, and host memory for the time at which it was reached.
struct signal {
  ze_event_handle_t event = nullptr;
  std::uint64_t* ticks = nullptr;
};

/// The events of one device. They are never destroyed, since the device may still be about to signal one that
/// nobody holds. Any thread may call.
class event_store {
public:
  /// One that is not signalled, and that returns to the store when its last holder lets go. The caller must
  /// have it signalled.
  std::shared_ptr<const signal> take(spirv::device& owner);

private:
  void add_pool(spirv::device& owner);

  std::mutex mutex_;
  std::vector<signal> unused_;
  /// The oldest first.
  std::deque<signal> returned_;
};

class marker final : public backend::marker {
public:
  /// The device's clock and the host's at one moment.
  struct time_origin {
    std::uint64_t ticks = 0;
    std::uint64_t host_ns = 0;
  };

  marker(spirv::device& owner, const hardware& gpu, std::shared_ptr<const signal> point, time_origin origin)
      : point(std::move(point)), owner_(owner), gpu_(gpu), origin_(origin) {}

  bool reached() override;
  void wait() override;
  std::uint64_t timestamp() override;
  native_handle native() override { return point->event; }

  const std::shared_ptr<const signal> point;

private:
  spirv::device& owner_;
  const hardware& gpu_;
  const time_origin origin_;
};

/// An immediate command list. Its commands may overlap, so a barrier comes before each.
class channel final : public spirv::channel {
public:
  /// Makes a list unless the user has `given` one.
  channel(spirv::device& owner, const hardware& gpu, event_store& events, ze_command_list_handle_t given);
  ~channel() override;

  void run(const prefetch_command& prefetch) override;
  using spirv::channel::run;
  std::unique_ptr<backend::marker> record(bool timed) override;
  void follow(backend::marker& point) override;
  void run_native(const native_launch& request) override;
  native_handle native() override { return list_; }

private:
  void start(spirv::kernel& code, const grid& planned, std::span<const std::byte> parameters,
             std::size_t local_bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void copy_rows(const copy_command& command) override;
  void fill(void* to, std::span<const std::byte> pattern, std::size_t bytes) override;
  void finish() override { record(false)->wait(); }

  /// Orders the next command after those so far. The list is the caller's while it holds the lock.
  std::unique_lock<std::mutex> next_command();

  spirv::device& owner_;
  const hardware& gpu_;
  event_store& events_;
  const bool is_ours_;
  /// Waiting adds to the list too, and any thread may wait.
  std::mutex appending_;
  ze_command_list_handle_t list_;
};

}  // namespace spoke::backend::level_zero
