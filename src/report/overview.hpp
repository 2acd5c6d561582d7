// The sums that every form of the report shows. Times are nanoseconds.
#pragma once

#include "report/process_profile.hpp"

#include <limits>

namespace spoke::tools::report {

/// The most that a device was seen to do in a nanosecond. It has no `doubles` if it cannot do them.
using limits = work;
/// By selector, such as "cuda:0".
using limits_by_device = std::map<std::string, limits>;

/// For one label on one device.
struct total {
  std::string label;
  std::string device;
  std::uint64_t calls = 0;
  std::uint64_t needless_calls = 0;
  /// Without fences and compiling.
  double time = 0;
  /// Of one call.
  double least = std::numeric_limits<double>::infinity();
  double greatest = 0;
  double device_time = 0;
  double bytes = 0;
  /// For a region, how many lie around it.
  std::size_t depth = 0;

  /// For a kernel: what the launches that have estimates did, and the time that they took.
  work estimated;
  double estimated_time = 0;
  /// About its longest launch.
  std::string advice;
  /// If the device's limits are known: the share that it reached of the one that allows it less.
  std::optional<double> share_of_limit;
  bool is_bound_by_bandwidth = false;

  double mean() const { return time / std::max<double>(calls, 1); }
};

struct memory_use {
  std::string where;
  /// Empty for the whole space.
  std::string label;
  std::uint64_t peak = 0;
  std::uint64_t at_end = 0;
  /// When the whole space was at its peak.
  std::uint64_t at_peak_of_space = 0;
};

/// Each list has its largest first.
struct overview {
  overview(const process_profile& process, limits_by_device measured);

  const process_profile& process;
  limits_by_device device_limits;
  std::vector<total> kernels;
  std::vector<total> copies;
  /// Each is followed by those inside it. Sections lie in none.
  std::vector<total> regions;
  std::vector<total> compilations;
  std::vector<total> cache_loads;
  /// Only those of devices: host execution spaces are synchronous, so their fences never wait.
  std::vector<total> fences;
  std::vector<memory_use> spaces;
  std::vector<memory_use> labels;
  /// How many of each name were not seen to finish.
  std::map<std::string, std::uint64_t> unfinished;
};

double time_of(const std::vector<total>& totals);

}  // namespace spoke::tools::report
