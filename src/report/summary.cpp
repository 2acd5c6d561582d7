#include "report/summary.hpp"

#include "report/json_string.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <iomanip>
#include <sstream>

namespace spoke::tools::report {
namespace {

using row = std::vector<std::string>;

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

/// Three significant digits, in the largest unit that leaves one before the point.
std::string scaled(double value, double step, const std::array<const char*, 4>& units) {
  std::size_t unit = 0;
  for (; value >= step && unit + 1 < units.size(); ++unit) value /= step;
  return fixed(value, unit == 0 || value >= 100 ? 0 : value >= 10 ? 1 : 2) + ' ' + units[unit];
}

std::string time_text(double nanoseconds) { return scaled(nanoseconds, 1000, {"ns", "us", "ms", "s"}); }
std::string size_text(double bytes) { return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB"}); }

/// Escaped, so that a label keeps to its line and cannot steer the terminal.
std::string printable(const std::string& label) {
  const std::string quoted = json_string(label);
  return quoted.substr(1, quoted.size() - 2);
}

/// The sums for one label on one device.
struct total {
  std::string label;
  std::string device;
  std::uint64_t calls = 0;
  std::uint64_t needless_calls = 0;
  double time = 0;
  double longest = 0;
  double device_time = 0;
  double bytes = 0;

  double mean() const { return time / std::max<double>(calls, 1); }
};

class summary {
public:
  summary(const process_profile& process, std::size_t rows) : process_(process), rows_(rows) {
    text_ << "Profile of " << printable(process.title()) << ": " << time_text(process.end - process.begin)
          << " from its first event to its last\n";
    print_kernels();
    print_copies();
    print_regions();
    print_memory();
    print_first_launches();
    print_fences();
    print_unfinished();
  }

  std::string text() const { return text_.str(); }

private:
  /// The longest first.
  std::vector<total> totals_of(std::initializer_list<category> kinds) const {
    std::map<std::pair<std::uint32_t, std::string>, total> sums;
    for (const activity& one : process_.activities) {
      if (one.delegated || std::ranges::find(kinds, one.kind) == kinds.end()) continue;
      const bool has_device = one.kind != category::host_task && one.kind != category::section;
      total& sum = sums[{one.name, process_.device_of(has_device ? one.id : 0)}];
      sum.calls += !one.continues_call;
      sum.needless_calls += one.needless;
      sum.time += one.duration() - one.fence_time;
      sum.longest = std::max<double>(sum.longest, one.duration());
      sum.device_time += one.device_time;
      sum.bytes += one.bytes;
    }
    std::vector<total> totals;
    for (auto& [key, sum] : sums) {
      sum.label = printable(process_.names[key.first]);
      sum.device = printable(key.second);
      totals.push_back(std::move(sum));
    }
    std::ranges::sort(totals, std::greater{}, &total::time);
    return totals;
  }

  static double time_of(const std::vector<total>& totals) {
    double time = 0;
    for (const total& sum : totals) time += sum.time;
    return time;
  }

  /// The last column is the label, which may be of any width.
  void print_table(const std::string& title, const row& heads, std::vector<row> body) {
    if (body.empty()) return;
    const std::size_t left_out = body.size() - std::min(body.size(), rows_);
    body.resize(body.size() - left_out);
    body.insert(body.begin(), heads);
    std::vector<int> widths(heads.size() - 1);
    for (const row& cells : body) {
      for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max<int>(widths[i], cells[i].size());
    }
    text_ << '\n' << title << '\n';
    for (const row& cells : body) {
      for (std::size_t i = 0; i < widths.size(); ++i) text_ << "  " << std::setw(widths[i]) << cells[i];
      text_ << "  " << cells.back() << '\n';
    }
    if (left_out > 0) text_ << "  and " << left_out << " more, which --rows would show\n";
  }

  void print_totals(const std::string& title, const row& heads, const std::vector<total>& totals,
                    const std::function<row(const total&)>& cells) {
    std::vector<row> body(totals.size());
    std::ranges::transform(totals, body.begin(), cells);
    print_table(title, heads, std::move(body));
  }

  void print_kernels() {
    const std::vector<total> kernels = totals_of({category::kernel, category::host_task});
    const double all = time_of(kernels);
    print_totals("Kernels: " + time_text(all), {"time", "share", "calls", "mean", "device", "kernel"},
                 kernels, [all](const total& sum) -> row {
                   return {time_text(sum.time),
                           fixed(100 * sum.time / std::max(all, 1.0), 1) + '%',
                           std::to_string(sum.calls),
                           time_text(sum.mean()),
                           sum.device,
                           sum.label};
                 });
  }

  void print_copies() {
    const std::vector<total> copies = totals_of({category::copy});
    print_totals("Copies: " + time_text(time_of(copies)), {"time", "calls", "size", "GB/s", "device", "copy"},
                 copies, [](const total& sum) -> row {
                   return {time_text(sum.time),  std::to_string(sum.calls),
                           size_text(sum.bytes), sum.time > 0 ? fixed(sum.bytes / sum.time, 1) : "-",
                           sum.device,           sum.label};
                 });
  }

  void print_regions() {
    print_totals("Regions", {"host time", "device time", "calls", "region"},
                 totals_of({category::region, category::section}), [](const total& sum) -> row {
                   return {time_text(sum.time), time_text(sum.device_time), std::to_string(sum.calls),
                           sum.label};
                 });
  }

  void print_memory() {
    std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> peak_and_last;
    for (const memory_change& change : process_.memory) {
      auto& [peak, last] = peak_and_last[change.where];
      last = change.bytes_in_use;
      peak = std::max(peak, last);
    }
    std::vector<row> body;
    body.reserve(peak_and_last.size());
    for (const auto& [where, bytes] : peak_and_last) {
      body.push_back({size_text(bytes.first), size_text(bytes.second), printable(where)});
    }
    print_table("Peak memory", {"peak", "at the end", "space"}, std::move(body));
  }

  void print_first_launches() {
    for (const auto& [kind, title] :
         {std::pair{category::compile, "First launches, compiling: "},
          std::pair{category::cache_load, "First launches, loading cached code: "}}) {
      const std::vector<total> kernels = totals_of({kind});
      print_totals(title + time_text(time_of(kernels)), {"time", "variants", "device", "kernel"}, kernels,
                   [](const total& sum) -> row {
                     return {time_text(sum.time), std::to_string(sum.calls), sum.device, sum.label};
                   });
    }
  }

  void print_fences() {
    std::vector<total> fences = totals_of({category::fence});
    // Host execution spaces are synchronous, so their fences never wait.
    std::erase_if(fences, [&](const total& sum) { return sum.device == process_.device_of(0); });
    std::vector<total> needless = fences;
    std::erase_if(fences, [](const total& sum) { return sum.needless_calls == sum.calls; });
    print_totals("Fences where the host waited longest: " + time_text(time_of(fences)),
                 {"waited", "calls", "longest", "fence"}, fences, [](const total& sum) -> row {
                   return {time_text(sum.time), std::to_string(sum.calls), time_text(sum.longest), sum.label};
                 });

    std::erase_if(needless, [](const total& sum) { return sum.needless_calls == 0; });
    std::ranges::sort(needless, std::greater{}, &total::needless_calls);
    print_totals("Fences that waited for nothing", {"times", "of", "fence"}, needless,
                 [](const total& sum) -> row {
                   return {std::to_string(sum.needless_calls), std::to_string(sum.calls), sum.label};
                 });
  }

  void print_unfinished() {
    std::map<std::uint32_t, std::uint64_t> counts;
    for (const activity& one : process_.activities) {
      if (one.unfinished) ++counts[one.name];
    }
    std::vector<row> body;
    body.reserve(counts.size());
    for (const auto& [name, count] : counts)
      body.push_back({std::to_string(count), printable(process_.names[name])});
    print_table("Not seen to finish", {"calls", "name"}, std::move(body));
  }

  const process_profile& process_;
  const std::size_t rows_;
  std::ostringstream text_;
};

}  // namespace

std::string summarise(const process_profile& process, std::size_t rows) {
  return summary(process, rows).text();
}

}  // namespace spoke::tools::report
