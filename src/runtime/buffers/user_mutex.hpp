// Buffers whose host memory the user shares with the runtime under a mutex.
#pragma once

#include "runtime/buffers/buffer.hpp"
#include "runtime/commands/command.hpp"

#include <algorithm>

namespace spoke {

inline bool needs_user_mutex(const command& work) {
  return std::ranges::any_of(work.requirements, [](const requirement& needed) {
    return needed.access->storage().user_mutex() != nullptr;
  });
}

/// Puts the command between two host tasks. The first locks the mutexes and takes the host's data as the
/// newest; the second brings the data back and unlocks them. Returns the second's event.
ref<event> submit_under_user_mutexes(queue& target, command& work);

inline ref<event> submit_prepared(queue& target, command& work) {
  return needs_user_mutex(work) ? submit_under_user_mutexes(target, work) : plan_and_submit(target, work);
}

}  // namespace spoke
