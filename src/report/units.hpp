#pragma once

#include <string>

namespace spoke::tools::report {

std::string fixed(double value, int decimals);

// Three significant digits, in the largest unit that leaves one before the point.
std::string time_text(double nanoseconds);
std::string size_text(double bytes);

}  // namespace spoke::tools::report
