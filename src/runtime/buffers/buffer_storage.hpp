#pragma once

#include <spoke/buffer.hpp>
#include <spoke/command.hpp>

#include "runtime/buffers/buffer_plan.hpp"
#include "support/counted.hpp"

#include <mutex>
#include <vector>

namespace spoke {

class device;
SPOKE_DECLARE_COUNTED(buffer_storage);

/// Drops the events that have finished, and those with a later one on the same stream.
struct prune_events {
  void operator()(std::vector<ref<event>>& events) const;
  static bool is_under_way(const ref<event>& command);
};

memory_id memory_of(const device& user);

/// The queue on which the runtime moves data to and from a device. It is made on first use.
queue& transfer_queue(device& carrier);

/// The copies of a buffer's data, shared by its sub-buffers and kept alive by the commands that wait to use
/// it.
class buffer_storage final : public counted {
public:
  buffer_storage(std::size_t bytes, buffer_source source);
  /// Waits for the devices that still use it.
  ~buffer_storage();

  /// The start of the copy that `user` works on, which is allocated on first use. Null if the buffer is
  /// empty.
  std::byte* address_on(device& user);
  /// Whether the user lent the buffer memory, which must not be touched once the buffer is gone.
  bool borrows_memory() const { return source_.data != nullptr; }
  std::mutex* user_mutex() const { return source_.mutex; }
  /// Keeps commands from writing to the user's memory, unless one may have already.
  void stop_working_in_place();

  // The caller holds the mutex of planning.cpp.
  using plan_type = buffer_plan<ref<event>, prune_events>;
  plan_type& plan() { return plan_; }
  /// Gets ready all that the moves for `use` will need, so that planning it cannot fail.
  void prepare(const buffer_use& use);
  /// The device that carries out a move, and the copy that it makes.
  device& carrier_of(const buffer_move& move);
  copy_command copy_for(const buffer_move& move);

  bool was_written() const { return written_; }

  /// How many graphs that are being recorded have commands that use it.
  std::atomic<unsigned> recordings{0};

private:
  struct copy {
    memory_id memory;
    device* owner;
    std::byte* address;
  };

  const copy* find(memory_id memory) const;
  std::byte* address_in(memory_id memory);

  const std::size_t bytes_;
  const buffer_source source_;
  plan_type plan_;
  std::atomic<bool> written_{false};

  std::mutex mutex_;
  std::vector<copy> copies_;
  /// Whether host memory is the user's own.
  bool in_place_;
};

}  // namespace spoke
