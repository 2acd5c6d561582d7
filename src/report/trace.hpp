#pragma once

#include "report/process_profile.hpp"

#include <ostream>
#include <span>

namespace spoke::tools::report {

/// Writes Chrome trace JSON, in which each process has a track for each of its threads and queues.
void write_trace(std::span<const process_profile> processes, std::ostream& out);

}  // namespace spoke::tools::report
