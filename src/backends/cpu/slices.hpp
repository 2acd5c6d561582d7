// Shares out the chunks of one job at a time among seats, and tells who ends it.
//
// Starting a job writes one word, and ending it climbs a tree, so neither costs more than the logarithm of
// the seats. A slice that still has an earlier job's number is whole.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

namespace spoke::backend::cpu {

inline constexpr std::size_t cache_line = 64;

/// How many children a node has, in the trees that start and end a job. So many neighbouring seats are a
/// team.
inline constexpr unsigned fan_out = 8;

/// The first `seats` seats each have a slice of `chunks`.
struct division {
  static constexpr unsigned most_chunks = 128;
  std::uint16_t seats = 0;
  std::uint16_t chunks = 0;
};

class slices {
public:
  explicit slices(unsigned seats);

  /// Numbered within the slice.
  struct chunk_run {
    unsigned first;
    unsigned count;
  };
  /// Gives nothing once the slice has run out. Its owner takes from the front, and others from the back.
  std::optional<chunk_run> claim(std::uint64_t job, division shape, unsigned slice, bool is_owner);

  /// Notes that `chunks` of a team's slices have run. If they were the job's last, returns all its cycles.
  std::optional<std::uint64_t> finish(division shape, unsigned team, unsigned chunks, std::uint64_t cycles);

  void abandon_job();

private:
  struct alignas(cache_line) word {
    std::atomic<std::uint64_t> value{0};
  };

  /// A job's number, above a byte each for the end and the start of what nobody has claimed.
  std::vector<word> unclaimed_;
  /// Level after level, from the teams up: the cycles spent, above a count of the chunks that have run.
  std::vector<word> tallies_;
};

}  // namespace spoke::backend::cpu
