// A stand-in for libcuda.so.1, so that the backend can be tested without a GPU. Its memory is the host's, its
// copies and fills are real and immediate, and its kernels are only noted.
#pragma once

#include "backends/cuda/driver.hpp"

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace fake_cuda {

inline constexpr std::size_t memory_bytes = std::size_t{1} << 30;
inline constexpr int multiprocessors = 4;
/// Of each device. The last is too old for Spoke.
inline constexpr std::array architectures{90, 61, 52};

struct launch {
  std::string entry;
  std::array<unsigned, 3> blocks;
  std::array<unsigned, 3> block;
  unsigned local_bytes;
  bool starts_early;
};

struct state {
  std::vector<launch> launches;
  /// Of the graph that was last instantiated, whose nodes are numbered from 1.
  std::vector<std::pair<std::size_t, std::size_t>> graph_edges;
  /// How often each of the driver's functions was called.
  std::map<std::string, int> calls;
  /// What a function returns from now on.
  std::map<std::string, spoke::backend::cuda::status> failures;
  /// How far a launch of each kind of entry moves the clock.
  float plain_milliseconds = 1;
  float coarse_milliseconds = 1;
};

/// For the test's own thread, while no other is in the driver.
state& driver();

}  // namespace fake_cuda
