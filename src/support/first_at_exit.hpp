#pragma once

#include <unistd.h>

namespace spoke {

/// If the main thread ends the program, `Action` runs before every exit handler and static destructor,
/// however late those were registered: exit destroys its caller's own objects first. Call it from a
/// constructor of the library.
template <void (*Action)()>
void call_first_at_exit() {
  struct caller {
    ~caller() { Action(); }
  };
  if (gettid() == getpid()) thread_local const caller of_main_thread;
}

}  // namespace spoke
