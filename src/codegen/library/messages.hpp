// The device's end of format/message_ring.hpp.
#pragma once

#include <spoke/builtins.hpp>

#include "format/message_ring.hpp"

extern "C" {

// NOLINTBEGIN(misc-definitions-in-headers): this is part of one bitcode file.

uint64_t __spoke_text_length(const char* text, uint64_t limit) {
  uint64_t length = 0;
  while (length < limit && text[length] != 0) ++length;
  return length;
}

uint64_t __spoke_bits_as_double(uint32_t real) {
  const uint64_t sign = uint64_t{real >> 31} << 63;
  const uint32_t size = real & 0x7fffffff;
  if (size == 0) return sign;
  if (size >= 0x7f800000) return sign | uint64_t{0x7ff} << 52 | uint64_t{size} << 29;
  // A subnormal number moves up until its first bit is the hidden one.
  const uint32_t shift = size < 0x800000 ? __builtin_clz(size) - 8 : 0;
  return sign | ((uint64_t{size} << shift << 29) + (uint64_t{1023 - 127 - shift} << 52));
}

/// Returns zeroed room for a message.
void* __spoke_begin_message(spoke::format::message_ring* ring, uint64_t bytes) {
  using namespace spoke;
  const auto read = [](uint64_t* counter, scope reach) {
    return __spoke_atomic64(atomic_op::load, counter, 0, order::relaxed, reach);
  };
  const uint64_t end = read(&ring->consumed, scope::system) + ring->capacity;
  for (uint64_t start = read(ring->reserved, scope::device); start + bytes <= end;) {
    const uint64_t found =
        __spoke_compare_exchange64(ring->reserved, start, start + bytes, order::relaxed, scope::device);
    if (found == start) return ring->bytes + start % ring->capacity;
    start = found;
  }
  ring->overflowed = 1;
  return ring->discarded;
}

void __spoke_end_message(spoke::format::message_ring* ring, spoke::format::message_header* message,
                         uint64_t bytes, uint32_t is_failure) {
  using namespace spoke;
  message->is_failure = is_failure;
  __spoke_atomic32(atomic_op::store, &message->bytes, bytes, order::release, scope::system);
  if (is_failure) __spoke_atomic32(atomic_op::store, &ring->failed, 1, order::release, scope::system);
}

// NOLINTEND(misc-definitions-in-headers)
}
