// The report for scripts. docs/profiling.md describes it.
#pragma once

#include "report/overview.hpp"

#include <ostream>
#include <span>

namespace spoke::tools::report {

void write_json(std::span<const overview> processes, std::ostream& out);

}  // namespace spoke::tools::report
