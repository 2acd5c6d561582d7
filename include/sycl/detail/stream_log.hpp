// What a kernel writes to a sycl::stream: unformatted entries, which the host turns into text afterwards.
#pragma once

#include <cstdint>

namespace sycl::detail {

enum class stream_item : std::uint8_t {
  /// Up to eight characters, of a string that goes on or that ends here.
  text_part,
  text,
  /// In hexadecimal a negative number shows how wide it is.
  signed32,
  signed64,
  unsigned64,
  float32,
  float64,
  pointer,
  manipulator,
  precision,
  width,
};

struct stream_entry {
  std::uint64_t work_item : 56;
  stream_item kind : 8;
  std::uint64_t bits;
};

/// Its entries follow it in memory.
struct alignas(stream_entry) stream_log {
  std::uint32_t capacity;
  /// It goes past the capacity if entries were dropped.
  std::uint32_t count;

  stream_entry* entries() { return reinterpret_cast<stream_entry*>(this + 1); }
};

}  // namespace sycl::detail
