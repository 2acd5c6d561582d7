// The profiler's part inside the program. It writes the log, and times commands with markers in their
// streams, which it reads once they have been reached. It never waits. Any thread may call.
#pragma once

#include "backends/interface/backend.hpp"
#include "format/profile_log.hpp"
#include "support/listeners.hpp"

#include <string_view>

namespace spoke::tools::recorder {

/// Stamps the record with the thread and the time. Returns null if the log cannot be written.
log::record* write(log::record entry, std::string_view name);

/// Does nothing unless the program is being profiled.
inline log::record* add(const log::record& entry, std::string_view name = {}) {
  return is_listening(profiler) ? write(entry, name) : nullptr;
}

/// Where a command is about to go.
struct stream_position {
  backend::stream& stream;
  /// The stream's identifier for tools.
  std::uint32_t id;
  /// How many commands the stream has been given before.
  std::uint64_t issued;
};

// Before and after the command goes to its stream, to which no other thread adds meanwhile.
void mark_start(const stream_position& place, bool follows_other_streams);
void mark_end(const stream_position& place, log::record& command);

/// After a wait: fills in the times of the commands that have finished, unless that has lately cost too much.
void collect();

/// For a command that this thread has just run.
void note_host_run(log::record& command, std::uint64_t started);

}  // namespace spoke::tools::recorder
