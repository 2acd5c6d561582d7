#pragma once

#include <spoke/command.hpp>
#include <spoke/ref.hpp>

#include "backends/interface/backend.hpp"
#include "backends/interface/checker.hpp"
#include "format/profile_log.hpp"
#include "runtime/kernels/kernel.hpp"
#include "runtime/kernels/launch_check.hpp"

#include <functional>
#include <memory>
#include <span>
#include <variant>
#include <vector>

namespace spoke {

class constant_values;
class executable_graph;

struct kernel_command {
  kernel* source;
  launch_shape shape;
  // Set when the launch has been checked.
  backend::kernel* code = nullptr;
  format::launch_parameters parameters = {};
  /// Null if the launch is empty.
  const loaded_variant* variant = nullptr;
};

using host_task = std::function<void()>;

/// Gives the driver's queue commands of the user's own, in its turn.
struct native_command {
  std::function<void()> enqueue;
};

/// Stands for the graph's own commands, and never reaches the scheduler.
struct graph_command {
  std::shared_ptr<executable_graph> graph;
};

/// A command that does nothing still orders those around it.
using action = std::variant<std::monostate, kernel_command, copy_command, fill_command, prefetch_command,
                            host_task, native_command, graph_command>;

/// A buffer access that a command needs, and the memory in which it needs it.
struct requirement {
  ref<buffer_access> access;
  device* where;
};

/// What a command owes to tools.
struct command_watch {
  /// Its entry in the profile, which still lacks its times.
  tools::log::record* record = nullptr;
  /// Whether a tool must hear of it when it runs. Only the scheduler can tell one, outside the timeline's
  /// mutex.
  bool to_report = false;

  explicit operator bool() const { return record || to_report; }
};

struct command {
  spoke::action action;
  /// A kernel's closure or a fill's pattern. It may point into the submitter's stack.
  std::span<const std::byte> payload;
  std::vector<std::byte> own_payload;
  std::vector<copy_command> further_copies;
  /// Runs on the host when the rest has finished. It becomes a command of its own.
  host_task sequel;
  const char* label = nullptr;
  command_watch watch;
  /// Read only while the command is checked.
  const constant_values* constants = nullptr;

  std::vector<ref<event>> after;
  /// Whether it also follows commands already on its queue's stream. Only a host task need know.
  bool follows_own_stream = false;
  /// Whether one of `after` was recorded in a graph, as this command then is.
  bool follows_node = false;
  std::vector<requirement> requirements;
  local_memory_request local_memory;
  /// Follows all that its queue holds, as if the queue were in order.
  bool after_all = false;
  /// All that its queue is given later follows it.
  bool before_all = false;

  /// Whether the runtime made it, to move a buffer's data.
  bool is_transfer = false;
  /// Only on a device that checks programs.
  std::vector<std::size_t> local_accessor_bytes;

  bool is_host_task() const { return std::holds_alternative<host_task>(action); }
  /// Whether it is neither a host task nor a barrier.
  bool is_plain() const { return !is_host_task() && !after_all && !before_all; }

  /// Copies what still points into the submitter's memory, so that the command can run later.
  void detach_from_submitter() {
    if (payload.data() != own_payload.data()) own_payload.assign(payload.begin(), payload.end());
    payload = own_payload;
    label = nullptr;
  }
};

}  // namespace spoke
