// A stand-in for libcuda.so.1, so that the backend can be tested without a GPU. Its memory is the host's, its
// copies and fills are real and immediate, and its kernels are only noted.
#pragma once

#include "backends/cuda/driver.hpp"

#include <array>
#include <atomic>
#include <cstddef>
#include <map>
#include <mutex>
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

/// A launch, a copy or a fill.
struct operation {
  const void* stream;
  /// For each stream, how many of its operations have finished when this one has.
  std::map<const void*, std::size_t> finished;

  bool follows(const operation& earlier) const {
    return finished.contains(earlier.stream) &&
           finished.at(earlier.stream) >= earlier.finished.at(earlier.stream);
  }
};

struct state {
  std::vector<operation> operations;
  /// It stands for the host, and follows all that has been waited for.
  operation host{};
  /// What getrusage says. The real driver counts one whenever it gives the host managed memory back.
  long major_faults = 0;
  /// The bytes of each prefetch.
  std::vector<std::size_t> prefetches;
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

/// Any thread may read it.
extern std::atomic<int> loaded_modules;

/// Keeps other threads out of the driver until the end of the statement, since the runtime loads kernels in
/// the background.
struct held_state {
  std::unique_lock<std::recursive_mutex> lock;
  state& held;

  state& operator*() const { return held; }
  state* operator->() const { return &held; }
};

held_state driver();

}  // namespace fake_cuda
