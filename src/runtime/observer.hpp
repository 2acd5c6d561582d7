// Where tools attach. Every wait goes through `fence`; commands and allocations each pass one point too.
// The hooks are defined in src/tools. Those on the path of a launch are called only while tools::active().
#pragma once

#include <spoke/call_site.hpp>
#include <spoke/tools.hpp>

#include <cstdint>
#include <functional>
#include <string>

namespace spoke {

struct allocation;
struct command;
class timeline;

namespace tools::log {
struct record;
}

/// Why a thread waits.
struct fence_cause {
  const char* label;
  call_site site{};
};

/// The 32-bit identifier of the Kokkos Tools interface. Instance 0 stands for the whole device.
constexpr std::uint32_t tool_id(std::uint32_t device, std::uint32_t instance) {
  return tools::identifier{tools::identifier::sycl_type, device, instance}.pack();
}

namespace observer {

/// Loads the tool that the environment names, before the first thing that it would want to hear of.
void start();
/// It does not change while the process runs.
bool is_profiling();
void queue_created(const timeline& line);

std::uint64_t begin_wait(const fence_cause& cause, std::uint32_t id);
void end_wait(std::uint64_t handle);

/// What a command owes to tools.
struct watch {
  /// Its entry in the profile, which still lacks its times.
  tools::log::record* record = nullptr;
  /// Whether a tool must hear of it when it runs. Only the scheduler can tell one, outside the queue's lock.
  bool to_report = false;

  explicit operator bool() const { return record || to_report; }
};

/// Sets the command's watch. Called on the thread that submits it.
void submitted(command& work, const timeline& line);
/// `action` runs a watched host task, or issues any other watched command.
void run(const command& work, const timeline& line, const std::function<void()>& action);
// Before and after a command with a record goes to its stream. The caller holds the timeline's mutex.
void dispatching(timeline& line, bool follows_other_streams);
void dispatched(timeline& line, tools::log::record& command);

void allocated(const allocation& memory);
void deallocating(const allocation& memory);

/// Lasts while a launch is held up by getting its code.
class first_launch {
public:
  first_launch(const std::string& kernel_name, const device& target);
  first_launch(const first_launch&) = delete;
  first_launch& operator=(const first_launch&) = delete;
  ~first_launch();

  /// The code was not in the cache.
  void note_compiling();

private:
  tools::log::record* const record_;
};

template <typename Wait>
[[gnu::noinline]] void report_wait(const fence_cause& cause, std::uint32_t id, Wait wait) {
  const struct report {
    std::uint64_t handle;
    ~report() { end_wait(handle); }
  } reported{begin_wait(cause, id)};
  wait();
}

}  // namespace observer

/// The one place that waits. A fence inside another is part of it, and is not reported.
template <typename Wait>
void fence(const fence_cause& cause, std::uint32_t id, Wait wait) {
  if (tools::active()) return observer::report_wait(cause, id, wait);
  wait();
}

}  // namespace spoke
