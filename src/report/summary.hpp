// The report for a terminal.
#pragma once

#include "report/tables.hpp"

namespace spoke::tools::report {

/// With at most `rows` rows.
std::string text_of(const table& whole, std::size_t rows);

std::string summarise(const overview& sums, std::size_t rows);

}  // namespace spoke::tools::report
