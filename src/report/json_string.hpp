#pragma once

#include <string>

namespace spoke::tools::report {

/// A JSON string, quotes included. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(const std::string& text);

}  // namespace spoke::tools::report
