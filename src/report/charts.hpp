// The page's pictures, as SVG.
#pragma once

#include "report/overview.hpp"

#include <ostream>

namespace spoke::tools::report {

/// A track for each queue, and for each level of each thread's spans. Its size does not grow with the run.
void draw_timeline(const process_profile& process, std::ostream& out);

/// Draws nothing unless a kernel on the device has both bytes and operations.
void draw_roofline(const overview& sums, const std::string& device, std::ostream& out);

}  // namespace spoke::tools::report
