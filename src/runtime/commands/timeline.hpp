#pragma once

#include "runtime/commands/async_errors.hpp"
#include "runtime/commands/command.hpp"
#include "runtime/devices/context.hpp"

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

namespace spoke {

SPOKE_DECLARE_COUNTED(timeline);

struct queue_options {
  bool in_order = false;
  bool profiling = false;
  /// Empty for the context's.
  sycl::async_handler handler = {};
  /// The user's own queue of the device's driver, to run on.
  std::optional<backend::native_handle> adopted = {};
  bool urgent = false;
};

/// A queue's stream, and how far that has got. Events keep their timeline alive after the queue is gone.
class timeline final : public counted {
public:
  timeline(device& target, context& owner, queue_options options);
  ~timeline();

  device& target;
  const ref<context> owner;
  const queue_options options;
  /// Whether its commands are timed, for their events or for the profiler.
  const bool timed;
  /// Null unless the device checks programs. It must then be told of every dependency that the program
  /// states, also of those that the stream's order makes needless.
  backend::checker* const checker;
  /// What tools and the checker know it by.
  const std::uint32_t id;

  /// Held while adding to the stream. The buffers' mutex may be held already, but not taken after it.
  std::mutex mutex;
  const std::unique_ptr<backend::stream> stream;
  /// How many commands the stream has been given.
  std::atomic<std::uint64_t> issued{0};
  /// The position among those of the last kernel that may be waiting for the host.
  std::atomic<std::uint64_t> last_that_may_wait{0};

  bool has_finished(std::uint64_t sequence) const {
    return finished_.load(std::memory_order_acquire) >= sequence;
  }
  void note_finished(std::uint64_t sequence);

  /// The markers around a command, if the queue's events have times.
  struct timing_markers {
    std::unique_ptr<backend::marker> start;
    std::unique_ptr<backend::marker> end;
  };
  /// Gives the driver a command that follows `others`. The caller holds `mutex`, and then counts the command.
  void run(const command& work, std::span<backend::marker* const> others, timing_markers& around);

  /// The part of `run` that gives the driver the command itself.
  void dispatch(const command& work);
  /// Memory for a launch's __spoke_workspace(). The caller holds `mutex`.
  void* workspace(std::size_t bytes);

  /// For a host task or a native command, while it runs. A graph's may run on any queue.
  static inline thread_local timeline* of_running_command = nullptr;

  async_errors errors;
  /// Notes that one of its commands depends on one of `other`'s. That is null for a host accessor.
  void follow_errors_of(timeline* other) {
    if (other && other != this) errors.follow(other->errors);
  }

private:
  struct dispatcher;

  void free_workspace();

  std::atomic<std::uint64_t> finished_{0};
  std::byte* workspace_ = nullptr;
  std::size_t workspace_bytes_ = 0;
  /// Smaller ones, which could not be waited for.
  std::vector<std::byte*> outgrown_;
};

}  // namespace spoke
