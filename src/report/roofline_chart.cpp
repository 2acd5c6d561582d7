#include "report/charts.hpp"
#include "report/markup.hpp"
#include "report/tables.hpp"

#include <algorithm>
#include <cmath>

namespace spoke::tools::report {
namespace {

/// So many of the longest kernels are named in the picture itself.
constexpr std::size_t named_kernels = 5;

/// Whole powers of ten, laid out from one position to another.
struct axis {
  double from;
  double to;
  double least = HUGE_VAL;
  double most = -HUGE_VAL;

  void cover(double value) {
    least = std::min(least, std::ceil(std::log10(value)) - 1);
    most = std::max(most, std::floor(std::log10(value)) + 1);
  }
  double operator()(double value) const {
    return from + (to - from) * (std::log10(value) - least) / (most - least);
  }
};

double intensity_of(const total& kernel) { return kernel.estimated.operations() / kernel.estimated.bytes; }
double rate_of(const total& kernel) { return kernel.estimated.operations() / kernel.estimated_time; }

void draw_grid(const axis& x, const axis& y, std::ostream& out) {
  for (int power = x.least; power <= x.most; ++power) {
    const double value = std::pow(10, power);
    out << "<path class='grid' d='M" << x(value) << ' ' << y.from << 'V' << y.to
        << "'/><text text-anchor='middle' x='" << x(value) << "' y='" << y.from + 16 << "'>" << value
        << "</text>";
  }
  for (int power = y.least; power <= y.most; ++power) {
    const double value = std::pow(10, power);
    out << "<path class='grid' d='M" << x.from << ' ' << y(value) << 'H' << x.to
        << "'/><text text-anchor='end' x='" << x.from - 6 << "' y='" << y(value) + 4 << "'>" << value
        << "</text>";
  }
  out << "<text text-anchor='middle' x='" << (x.from + x.to) / 2 << "' y='" << y.from + 34
      << "'>operations for each byte</text><text x='0' y='12'>GFLOP/s</text>";
}

void draw_roof(const axis& x, const axis& y, double bandwidth, double peak, const char* precision,
               std::ostream& out) {
  if (peak <= 0) return;
  const double start = std::max(std::pow(10, x.least), std::pow(10, y.least) / bandwidth);
  out << "<path class='roof' d='M" << x(start) << ' ' << y(start * bandwidth) << 'L' << x(peak / bandwidth)
      << ' ' << y(peak) << 'H' << x.to << "'/><text x='" << x.to + 6 << "' y='" << y(peak) + 4 << "'>"
      << precision << "</text>";
}

}  // namespace

void draw_roofline(const overview& sums, const std::string& device, std::ostream& out) {
  std::vector<const total*> kernels;
  axis x{60, 640};
  axis y{300, 24};
  for (const total& kernel : sums.kernels) {
    if (kernel.device != device || kernel.estimated_time == 0 || kernel.estimated.bytes == 0 ||
        kernel.estimated.operations() == 0)
      continue;
    kernels.push_back(&kernel);
    x.cover(intensity_of(kernel));
    y.cover(rate_of(kernel));
  }
  if (kernels.empty()) return;
  const auto most = sums.device_limits.find(device);
  const bool has_limits = most != sums.device_limits.end();
  for (const auto peak : {&limits::singles, &limits::doubles}) {
    if (!has_limits || most->second.*peak == 0) continue;
    x.cover(most->second.*peak / most->second.bytes);
    y.cover(most->second.*peak);
  }
  out << "<h2>Roofline of " << escaped(device)
      << ", from estimates</h2>\n<svg class='roofline' viewBox='0 0 1150 340'>";
  draw_grid(x, y, out);
  if (has_limits) {
    draw_roof(x, y, most->second.bytes, most->second.singles, "float", out);
    draw_roof(x, y, most->second.bytes, most->second.doubles, "double", out);
  }
  for (std::size_t rank = 0; rank < kernels.size(); ++rank) {
    const total& kernel = *kernels[rank];
    const std::string colour = colour_of(kernel.label);
    out << "\n<circle cx='" << x(intensity_of(kernel)) << "' cy='" << y(rate_of(kernel)) << "' r='"
        << 3 + 9 * std::sqrt(kernel.time / std::max(kernels[0]->time, 1.0)) << "' fill='" << colour
        << "'><title>" << escaped(kernel.label) << ": " << share_text(kernel) << "</title></circle>";
    if (rank >= named_kernels) continue;
    const double line = y.to + 20 + 24.0 * rank;
    out << "<circle cx='720' cy='" << line << "' r='6' fill='" << colour << "'/><text x='734' y='" << line + 4
        << "'>" << escaped(kernel.label, 58) << "</text>";
  }
  out << "</svg>\n";
}

}  // namespace spoke::tools::report
