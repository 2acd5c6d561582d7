// The log that each profiled process writes, and `spoke profile` reads. Users may keep logs, so a released
// version must stay readable.
//
// A log is a header and then records, in the order in which they happened. It is a mapped file, so it is
// whole at every moment, and what has not been written yet is zero.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace spoke::tools::log {

/// Names the folder for the logs, and so turns recording on.
inline constexpr const char* folder_variable = "SPOKE_PROFILE_DIR";
inline constexpr std::string_view suffix = ".spoke-profile";

inline constexpr std::array<char, 8> magic{'S', 'P', 'O', 'K', 'E', 'P', 'R', 'F'};
/// Version 1 had no estimates, no `profiling` spans and no labels of allocations, and is read as it is.
inline constexpr std::uint32_t version = 2;

enum class event : std::uint16_t {
  /// The end of the log.
  none,
  /// Defines the next name. Its `bytes` follow, padded to a whole number of records.
  name,
  /// Gives the device in `id` its name.
  device,
  /// Spans on a host thread. An end closes the thread's latest open span of that category.
  begin,
  end,
  /// A command was submitted to the queue in `id`.
  command,
  /// `name` is the memory space, and `started` the address.
  allocation,
  release,
  mark,
  /// Of the thread's next command: `bytes`, then single-precision operations in `started`, and double in
  /// `ended`.
  /// `id` is 1 if some of its work is left out, and `name` says what may hold it back.
  estimate,
  /// Gives the allocation at the address `started` a label, which replaces any earlier one.
  label,
};

enum class category : std::uint16_t {
  none,
  kernel,
  copy,
  host_task,
  fence,
  region,
  /// `id` tells sections apart. They may overlap, and end on another thread.
  section,
  compile,
  cache_load,
  /// The profiler's own work.
  profiling,
};

/// Times are nanoseconds of the writer's steady clock.
struct record {
  event what = event::none;
  category kind = category::none;
  /// Counts the log's names from 0.
  std::uint32_t name = 0;
  std::uint32_t thread = 0;
  /// As in the Kokkos Tools interface.
  std::uint32_t id = 0;
  std::uint64_t time = 0;
  std::uint64_t bytes = 0;
  /// When a command ran, by its device's timestamps. They are filled in later, `ended` last.
  std::uint64_t started = 0;
  std::uint64_t ended = 0;
};

struct header {
  std::array<char, 8> magic = log::magic;
  std::uint32_t version = log::version;
  std::int32_t process = 0;
  /// -1 outside an MPI job.
  std::int64_t rank = -1;
  /// Added to a time, gives nanoseconds since 1970, which machines can compare.
  std::uint64_t clock_offset = 0;
  /// Padded with zeros.
  std::array<char, 80> host{};
  std::array<char, 80> program{};
};

static_assert(sizeof(record) == 48 && sizeof(header) == 4 * sizeof(record));

}  // namespace spoke::tools::log
