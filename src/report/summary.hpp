#pragma once

#include "report/process_profile.hpp"

#include <cstddef>
#include <string>

namespace spoke::tools::report {

/// Tables for people, each of at most `rows` rows.
std::string summarise(const process_profile& process, std::size_t rows);

}  // namespace spoke::tools::report
