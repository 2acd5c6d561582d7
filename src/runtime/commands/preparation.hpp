// What is done to a command before it is submitted.
#pragma once

#include "runtime/commands/queue.hpp"

namespace spoke {

/// Checks the command and chooses a kernel's code, which it may have to compile. Returns false if the command
/// turns out to do nothing.
bool prepare(command& work, device& target);

/// Makes a command of `line` follow `earlier`, which is not a graph's node.
inline void follow(timeline& line, command& work, event& earlier) {
  line.follow_errors_of(earlier.line());
  // What is on the same stream comes first anyway, and leaving it out saves an allocation.
  if (!line.checker && earlier.line() == &line && earlier.current_stage() == event::stage::issued) {
    work.follows_own_stream = true;
  } else if (line.checker || !earlier.is_known_complete()) {
    work.after.emplace_back(&earlier);
  }
}

}  // namespace spoke
