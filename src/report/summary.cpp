#include "report/summary.hpp"

#include "report/json_string.hpp"
#include "report/units.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace spoke::tools::report {
namespace {

/// Escaped, so that a label keeps to its line and cannot steer the terminal.
std::string printable(const std::string& label) {
  const std::string quoted = json_string(label);
  return quoted.substr(1, quoted.size() - 2);
}

/// A tree loses its deepest levels first, so that one large branch cannot hide the rest.
std::vector<row> shown_rows(const std::vector<row>& all, std::size_t most) {
  std::vector<const row*> chosen(all.size());
  std::ranges::transform(all, chosen.begin(), [](const row& one) { return &one; });
  std::ranges::sort(chosen, {}, [](const row* one) { return std::pair{one->depth, one}; });
  chosen.resize(std::min(chosen.size(), most));
  std::ranges::sort(chosen);
  std::vector<row> shown(chosen.size());
  std::ranges::transform(chosen, shown.begin(), [](const row* one) { return *one; });
  return shown;
}

}  // namespace

std::string text_of(const table& whole, std::size_t rows) {
  std::vector<row> body = shown_rows(whole.rows, rows);
  const std::size_t left_out = whole.rows.size() - body.size();
  body.insert(body.begin(), whole.heads);
  std::vector<int> widths(whole.heads.cells.size());
  for (row& one : body) {
    std::ranges::transform(one.cells, one.cells.begin(), printable);
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max<int>(widths[i], one.cells[i].size());
  }
  std::ostringstream text;
  text << '\n' << whole.title << '\n';
  for (const row& one : body) {
    const auto start = text.tellp();
    for (std::size_t i = 0; i < widths.size(); ++i) text << "  " << std::setw(widths[i]) << one.cells[i];
    const std::string indent(text.tellp() - start + 4, ' ');
    text << std::string(2 + 2 * one.depth, ' ') << printable(one.label) << '\n';
    if (!one.remark.empty()) text << indent << printable(one.remark) << '\n';
  }
  if (left_out > 0) text << "  and " << left_out << " more, which --rows would show\n";
  return text.str();
}

std::string summarise(const overview& sums, std::size_t rows) {
  std::string text = "Profile of " + printable(sums.process.title()) + ": " +
                     time_text(sums.process.end - sums.process.begin) + " from its first event to its last\n";
  for (const table& one : tables_of(sums)) text += text_of(one, rows);
  return text;
}

}  // namespace spoke::tools::report
