#pragma once

#include "report/overview.hpp"

#include <span>

namespace spoke::cli {

/// The sums of each process. If `with_limits`, it measures the devices that ran kernels on this machine.
std::vector<tools::report::overview> sum_up(std::span<const tools::report::process_profile> processes,
                                            bool with_limits);

}  // namespace spoke::cli
