// How SPIR-V kernels print and fail. OpenCL's printf takes only literal strings, and nothing there can end a
// kernel, so kernels leave messages in host memory and the host prints them when it next waits.
#pragma once

#include <stdint.h>

namespace spoke::format {

/// It is followed by printf's arguments, a word each with the format first, and then by the strings that are
/// not constant. Strings are given by their addresses on the host.
struct message_header {
  /// Of the whole message, and a multiple of 8. The kernel writes it last.
  uint32_t bytes;
  uint32_t is_failure;
};

struct message_ring {
  static constexpr uint64_t capacity = 4 << 20;
  static constexpr uint64_t longest_message = 64 << 10;

  /// How many bytes kernels have ever reserved. It lives where the device's atomics work.
  uint64_t* reserved;
  /// How many of those the host has printed and set to zero again.
  uint64_t consumed;
  /// Set when a message found no room, and when a kernel failed.
  uint32_t overflowed;
  uint32_t failed;
  /// A message that starts near the end runs on past it, instead of wrapping round.
  unsigned char bytes[capacity + longest_message];
  /// Where messages without room are written.
  unsigned char discarded[longest_message];
};

}  // namespace spoke::format
