// Threads that compile kernels while the program goes on. Any thread may call these.
#pragma once

#include <functional>

namespace spoke::background {

/// In the order in which tasks are taken.
enum class purpose {
  /// A kernel that may be launched soon.
  look_ahead,
  /// Better code, which is quick to make. The program's exit waits a moment for it, for the next run's sake.
  quick_optimisation,
  slow_optimisation,
};

unsigned thread_count();

/// A task may never run, or never finish, if the program ends first. It must not throw.
void start(purpose why, std::function<void()> task);

/// If the main thread ends the program, it calls `action` while tasks can still be started. That must not
/// throw.
void call_at_exit(std::function<void()> action);

/// A task must be inside this whenever it calls a driver, which the program's exit will then not tear down.
void use_driver(const std::function<void()>& calls);

}  // namespace spoke::background
