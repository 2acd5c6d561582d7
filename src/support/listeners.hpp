// Who listens to the runtime, and what each thread has open. Tools and the checking device share it.
#pragma once

#include <spoke/tools.hpp>

#include <atomic>

namespace spoke::tools {

/// The bits behind `active()`.
enum listener : unsigned { tool_callbacks = 1, profiler = 2, checking_device = 4 };

inline bool is_listening(listener who) {
  return (std::atomic_ref(detail::listeners).load(std::memory_order_acquire) & who) != 0;
}

inline void set_listening(listener who, bool listening) {
  const std::atomic_ref bits(detail::listeners);
  if (listening) {
    bits |= who;
  } else {
    bits &= ~who;
  }
}

/// The calling thread's open scopes. It has no destructor, since static objects raise events at exit.
struct thread_scopes {
  /// Kernels and copies.
  unsigned operations = 0;
  unsigned fences = 0;
  /// Events that the runtime is raising, perhaps under its locks or for a command that is still pending.
  unsigned runtime_events = 0;
  /// Of the open kernel, for the checking device.
  const char* kernel_label = nullptr;
  const char* wait_label = nullptr;
};

inline constinit thread_local thread_scopes open_scopes;

/// Lasts while the runtime raises an event of its own.
class runtime_event {
public:
  runtime_event() { ++open_scopes.runtime_events; }
  runtime_event(const runtime_event&) = delete;
  runtime_event& operator=(const runtime_event&) = delete;
  ~runtime_event() { --open_scopes.runtime_events; }
};

}  // namespace spoke::tools
