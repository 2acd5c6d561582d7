#pragma once

#include <array>
#include <string>

namespace spoke::backend::check {

/// Where the program called Spoke. Taking it is cheap; debug information is read only for a report.
class call_stack {
public:
  /// Equal stacks are one object, which is never destroyed. Only one thread at a time may call.
  static const call_stack* here();

  /// `file:line` of the innermost line of the user's own code, or nothing if it was compiled without -g.
  std::string user_location() const;
  /// Such as ", allocated at a.cpp:9", or nothing.
  std::string mention(const char* deed) const;

  friend auto operator<=>(const call_stack&, const call_stack&) = default;

private:
  /// Deep enough to climb out of Spoke's and Kokkos's headers at -O0.
  std::array<void*, 32> return_addresses_{};
};

}  // namespace spoke::backend::check
