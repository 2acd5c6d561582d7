#include "report/units.hpp"

#include <array>
#include <iomanip>
#include <sstream>

namespace spoke::tools::report {

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

static std::string scaled(double value, double step, const std::array<const char*, 4>& units) {
  std::size_t unit = 0;
  for (; value >= step && unit + 1 < units.size(); ++unit) value /= step;
  return fixed(value, unit == 0 || value >= 100 ? 0 : value >= 10 ? 1 : 2) + ' ' + units[unit];
}

std::string time_text(double nanoseconds) { return scaled(nanoseconds, 1000, {"ns", "us", "ms", "s"}); }
std::string size_text(double bytes) { return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB"}); }

}  // namespace spoke::tools::report
