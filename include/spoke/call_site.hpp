#pragma once

namespace spoke {

/// As a defaulted parameter, the place in the user's code that made a call. It labels waits.
struct call_site {
  const char* file = nullptr;
  unsigned line = 0;

  // Explicit, so that a braced list meant for another parameter is never taken for one.
  explicit call_site() = default;
  explicit constexpr call_site(const char* file, unsigned line) : file(file), line(line) {}

  static constexpr call_site here(const char* file = __builtin_FILE(), unsigned line = __builtin_LINE()) {
    return call_site(file, line);
  }
};

}  // namespace spoke
