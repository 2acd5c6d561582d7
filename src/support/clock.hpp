#pragma once

#include <chrono>
#include <cstdint>

namespace spoke {

/// The clock of every timestamp, on the host and on devices.
inline std::uint64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace spoke
