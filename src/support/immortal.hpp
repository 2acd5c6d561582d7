#pragma once

namespace spoke {

/// The process's one T. It is never destroyed, because users' static objects may use the runtime at exit.
template <typename T>
T& immortal() {
  static T* const object = new T;
  return *object;
}

}  // namespace spoke
