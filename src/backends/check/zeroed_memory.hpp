#pragma once

#include <cstddef>
#include <memory>

namespace spoke::backend::check {

struct zeroed_memory_deleter {
  /// 0 for memory from the C library.
  std::size_t mapped_bytes;
  void operator()(void* memory) const;
};

template <typename T>
using zeroed_array = std::unique_ptr<T[], zeroed_memory_deleter>;

/// The parts of a large array that are never touched cost nothing. Throws errc::memory_allocation.
zeroed_array<std::byte> allocate_zeroed(std::size_t bytes);

/// For a type that needs no constructor, and is aligned to at most a cache line.
template <typename T>
zeroed_array<T> make_zeroed(std::size_t count) {
  zeroed_array<std::byte> bytes = allocate_zeroed(count * sizeof(T));
  const zeroed_memory_deleter deleter = bytes.get_deleter();
  return {reinterpret_cast<T*>(bytes.release()), deleter};
}

}  // namespace spoke::backend::check
