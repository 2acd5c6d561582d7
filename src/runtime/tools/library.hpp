// The tool that is attached through the Kokkos Tools interface: a library, or the program's own callbacks.
#pragma once

#include "support/listeners.hpp"

namespace spoke::tools::library {

/// Tools are seldom thread-safe, and the runtime has threads of its own, so callbacks run one at a time.
/// A thread that holds the lock may take it again.
class lock {
public:
  lock();
  lock(const lock&) = delete;
  lock& operator=(const lock&) = delete;
  ~lock();

  callbacks& current() const;

private:
  const bool outermost_;
};

template <typename Callback, typename... Arguments>
void call(Callback callbacks::* which, Arguments... arguments) {
  if (!is_listening(tool_callbacks)) return;
  const lock held;
  if (const Callback callback = held.current().*which) callback(arguments...);
}

template <typename Callback>
bool has(Callback callbacks::* which) {
  return is_listening(tool_callbacks) && lock().current().*which != nullptr;
}

/// Waits for everything, unless the tool has said that it needs no fences.
void fence_if_required();

/// For the callbacks that time work, which must have ended by then.
template <typename Callback, typename... Arguments>
void call_after_fence(Callback callbacks::* which, Arguments... arguments) {
  if (!has(which)) return;
  fence_if_required();
  call(which, arguments...);
}

/// Starts the tool that the environment names, unless `start` has been called. Cheap after the first time.
void start_implicitly();

/// Makes a device one of those that a tool's fences wait for.
void add_device(device& used);

}  // namespace spoke::tools::library
