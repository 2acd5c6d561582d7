#pragma once

#include "report/tables.hpp"

#include <span>

namespace spoke::tools::report {

/// Two runs side by side, with the largest change first. The processes of each are added up.
std::vector<table> compare(std::span<const overview> before, std::span<const overview> after);

}  // namespace spoke::tools::report
