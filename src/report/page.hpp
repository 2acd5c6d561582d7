#pragma once

#include "report/overview.hpp"

#include <ostream>
#include <span>

namespace spoke::tools::report {

/// One HTML page, which has no scripts and loads nothing.
void write_page(std::span<const overview> processes, std::ostream& out);

}  // namespace spoke::tools::report
