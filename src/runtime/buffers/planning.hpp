// Orders the commands and host accessors that use buffers, and makes the transfers that they need. Any thread
// may call.
#pragma once

#include "runtime/buffers/buffer_storage.hpp"
#include "runtime/commands/queue.hpp"

#include <vector>

namespace spoke {

/// Adds what a checked command's buffers make it follow, if it has any, and gives it to the scheduler.
ref<event> plan_and_submit(queue& owner, command& work);

/// The host's hold on part of a buffer.
struct host_hold {
  ref<event> progress;
  /// Holds of the same thread that it did not wait for, and so cannot end before.
  std::vector<ref<event>> overlapping;
};

/// Blocks until the data is in host memory and nothing conflicts. Later commands wait for `release_hold`.
host_hold acquire_hold(buffer_storage& storage, const buffer_use& use, const fence_cause& cause);
void release_hold(host_hold hold);

/// The commands that have used part of a buffer and may not have finished.
std::vector<ref<event>> users_of(buffer_storage& storage, std::size_t begin, std::size_t end);

}  // namespace spoke
