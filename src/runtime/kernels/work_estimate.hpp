// What a launch moves and computes, and what may hold it back, from its kernel's work model.
#pragma once

#include "format/footprint.hpp"
#include "format/work_model.hpp"

namespace spoke {

struct work_estimate {
  /// Each byte counts once if it is read, and once if it is written.
  double bytes = 0;
  double singles = 0;
  double doubles = 0;
  /// Data decides some of the work, which has been left out.
  bool is_partial = false;
  /// For people, and perhaps empty: an access whose pattern is slow, and the lines that do the most.
  std::string slow_access;
  std::string busiest_lines;
};

work_estimate estimate_work(const format::work_model& model, const format::launch_arguments& launch);

}  // namespace spoke
