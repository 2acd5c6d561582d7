#pragma once

#include <string>

namespace spoke::tools::report {

/// Safe as the text of an HTML or SVG element. Beyond `longest` bytes it is cut.
std::string escaped(const std::string& label, std::size_t longest = 1000);

/// The same for every use of a label.
std::string colour_of(const std::string& label);

}  // namespace spoke::tools::report
