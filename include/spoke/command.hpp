// The commands that a queue runs, as plain data.
#pragma once

#include <spoke/kernel.hpp>

#include <cstddef>

namespace spoke {

/// Copies `slices` times `rows` runs of `row_bytes`. Either side may be any host or device memory.
struct copy_command {
  /// Distances in bytes from one row, and from one slice, to the next.
  struct pitches {
    std::size_t row = 0;
    std::size_t slice = 0;
  };

  void* to = nullptr;
  const void* from = nullptr;
  std::size_t row_bytes = 0;
  std::size_t rows = 1;
  std::size_t slices = 1;
  pitches to_pitch = {};
  pitches from_pitch = {};
};

/// Writes `count` copies of a pattern of any size.
struct fill_command {
  void* to = nullptr;
  const void* pattern = nullptr;
  std::size_t pattern_bytes = 0;
  std::size_t count = 0;
};

/// A hint that shared memory is about to be used on the queue's device.
struct prefetch_command {
  const void* address = nullptr;
  std::size_t bytes = 0;
};

}  // namespace spoke
