#include "report/page.hpp"

#include "report/charts.hpp"
#include "report/markup.hpp"
#include "report/tables.hpp"
#include "report/units.hpp"

#include <set>

namespace spoke::tools::report {
namespace {

/// The rest of a longer table is folded away.
constexpr std::size_t unfolded_rows = 12;

constexpr const char* head = R"(<!DOCTYPE html>
<html lang='en'>
<meta charset='utf-8'>
<meta http-equiv='Content-Security-Policy' content="default-src 'none'; style-src 'unsafe-inline'">
<meta name='viewport' content='width=device-width'>
<title>Spoke profile</title>
<style>
body { font: 14px/1.4 system-ui, sans-serif; color: #222; max-width: 1150px; margin: 1.5em auto; padding: 0 1em }
h1 { font-size: 1.4em; display: inline }
h2 { font-size: 1.1em; margin: 1.4em 0 .4em }
summary { cursor: pointer }
table { border-collapse: collapse; width: 100% }
th, td { padding: 2px 8px; text-align: right; white-space: nowrap; vertical-align: top; border-bottom: 1px solid #eee }
th:last-child, td:last-child { text-align: left; white-space: pre-wrap; overflow-wrap: anywhere; width: 100% }
small { display: block; color: #864 }
svg { font: 12px monospace }
svg text { pointer-events: none }
circle { fill-opacity: .85; stroke: #444 }
.verdict { background: #f6f3ea; padding: .6em 1em; overflow-wrap: anywhere }
.grid { stroke: #e4e4e4 }
.roof { stroke: #222; stroke-width: 2; fill: none }
</style>
)";

void write_rows(const row& heads, std::span<const row> rows, std::ostream& out) {
  const auto write = [&](const row& one, const char* cell) {
    out << "<tr>";
    for (const std::string& text : one.cells)
      out << '<' << cell << '>' << escaped(text) << "</" << cell << '>';
    out << '<' << cell << " style='padding-left:" << 8 + 20 * one.depth << "px'>" << escaped(one.label);
    if (!one.remark.empty()) out << "<small>" << escaped(one.remark) << "</small>";
    out << "</" << cell << "></tr>\n";
  };
  out << "<table>";
  write(heads, "th");
  for (const row& one : rows) write(one, "td");
  out << "</table>\n";
}

void write_table(const table& whole, std::ostream& out) {
  out << "<h2>" << escaped(whole.title) << "</h2>\n";
  const std::span<const row> rows = whole.rows;
  write_rows(whole.heads, rows.first(std::min(rows.size(), unfolded_rows)), out);
  if (rows.size() <= unfolded_rows) return;
  out << "<details><summary>" << rows.size() - unfolded_rows << " more</summary>";
  write_rows(whole.heads, rows.subspan(unfolded_rows), out);
  out << "</details>\n";
}

void write_verdict(const overview& sums, std::ostream& out) {
  if (sums.kernels.empty()) return;
  const total& top = sums.kernels.front();
  out << "<p class='verdict'><b>" << escaped(top.label) << "</b> takes "
      << fixed(100 * top.time / std::max(time_of(sums.kernels), 1.0), 0) << "% of the kernels' time.";
  if (top.share_of_limit)
    out << " Against the limits of " << escaped(top.device) << ", it is estimated to reach "
        << share_text(top) << '.';
  if (!top.advice.empty()) out << "<br>" << escaped(top.advice);
  out << "</p>\n";
}

}  // namespace

void write_page(std::span<const overview> processes, std::ostream& out) {
  out << head;
  for (const overview& sums : processes) {
    out << (&sums == processes.data() ? "<details open>" : "<details>") << "<summary><h1>"
        << escaped(sums.process.title()) << ": " << time_text(sums.process.end - sums.process.begin)
        << "</h1></summary>\n";
    write_verdict(sums, out);
    out << "<h2>Timeline</h2>\n";
    draw_timeline(sums.process, out);
    std::set<std::string> devices;
    for (const total& kernel : sums.kernels) devices.insert(kernel.device);
    for (const std::string& device : devices) draw_roofline(sums, device, out);
    for (const table& one : tables_of(sums)) write_table(one, out);
    out << "</details>\n";
  }
  out << "</html>\n";
}

}  // namespace spoke::tools::report
