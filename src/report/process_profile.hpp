// What one process did, put together from its log.
#pragma once

#include "format/profile_log.hpp"

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace spoke::tools::report {

using log::category;

inline constexpr std::size_t no_parent = SIZE_MAX;

/// What Spoke worked out from a kernel's code and arguments. None of it was measured.
struct work {
  double bytes = 0;
  double singles = 0;
  double doubles = 0;
  /// Some of the work is left out.
  bool is_partial = false;

  double operations() const { return singles + doubles; }
  void operator+=(const work& more) {
    *this = {bytes + more.bytes, singles + more.singles, doubles + more.doubles,
             is_partial || more.is_partial};
  }
};

struct estimate {
  work amount;
  /// An index into the process's names.
  std::uint32_t advice = 0;
};

/// Something that took time. Times are nanoseconds since 1970.
struct activity {
  category kind = category::none;
  /// An index into the process's names.
  std::uint32_t name = 0;
  std::uint32_t thread = 0;
  std::uint32_t id = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t bytes = 0;
  /// For a region or section: how long the commands submitted inside it ran.
  std::uint64_t device_time = 0;
  /// For a kernel or copy on the host: the time in its fences, which is other work's.
  std::uint64_t fence_time = 0;
  /// For a span on the host: the time that went on getting kernels' code, and on the profiler itself.
  std::uint64_t compile_time = 0;
  /// For a region, the position of the one around it. For a command that continues a call, that of its first.
  std::size_t parent = no_parent;
  std::optional<estimate> estimated = {};

  /// It ran on the queue in `id`, and not on `thread`.
  bool on_queue = false;
  /// It belongs to a call that another activity stands for in the totals.
  bool continues_call = false;
  /// For a kernel or copy on the host: it only submitted work, which has the call's time.
  bool delegated = false;
  /// For a fence: nothing had been submitted since the one before, and nothing was running.
  bool needless = false;
  /// The log stops before its end. A span is then cut off at the last event, and a command has no length.
  bool unfinished = false;

  std::uint64_t duration() const { return end - begin; }
};

struct memory_change {
  std::uint64_t time;
  /// The memory space and its device.
  std::string where;
  std::uint64_t bytes_in_use;
  /// Negative for a release.
  std::int64_t bytes;
  /// Of the allocation. Logs of version 1 have none.
  std::optional<std::uint32_t> label = {};
};

struct process_profile {
  std::filesystem::path file;
  /// The log lacks its end, and perhaps much before it.
  bool is_cut = false;
  std::string program;
  std::string host;
  int process = 0;
  /// -1 outside an MPI job.
  std::int64_t rank = -1;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  std::vector<std::string> names;
  std::map<std::uint32_t, std::string> devices;
  /// In the order of their records. Marks have no category.
  std::vector<activity> activities;
  std::vector<memory_change> memory;

  std::string title() const;
  /// Such as "cuda:0", or "host" for an identifier that is not a queue's.
  std::string device_of(std::uint32_t id) const;
};

/// Reads as far as the log is whole. Throws format::malformed if it is not a log that this build knows.
process_profile read_log(std::string_view bytes);

/// Every log under `folder`, by rank and then by start. Throws std::runtime_error, naming the file at fault.
std::vector<process_profile> read_logs(const std::filesystem::path& folder);

}  // namespace spoke::tools::report
