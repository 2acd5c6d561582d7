#include "report/tables.hpp"

#include "report/units.hpp"

#include <algorithm>
#include <functional>

namespace spoke::tools::report {
namespace {

using cells = std::vector<std::string>;
using std::to_string;

table table_of(std::string title, row heads, const std::vector<total>& totals,
               const std::function<cells(const total&)>& describe) {
  table made{std::move(title), std::move(heads)};
  for (const total& sum : totals) made.rows.emplace_back(describe(sum), sum.label, sum.depth);
  return made;
}

std::string rate_text(double amount, double nanoseconds) {
  return nanoseconds > 0 ? fixed(amount / nanoseconds, 1) : "-";
}

table kernels(const overview& sums) {
  const double all = time_of(sums.kernels);
  return table_of("Kernels: " + time_text(all),
                  {{"time", "share", "calls", "mean", "least", "greatest", "device"}, "kernel"}, sums.kernels,
                  [all](const total& sum) -> cells {
                    return {time_text(sum.time),
                            fixed(100 * sum.time / std::max(all, 1.0), 1) + '%',
                            to_string(sum.calls),
                            time_text(sum.mean()),
                            time_text(sum.least),
                            time_text(sum.greatest),
                            sum.device};
                  });
}

table estimates(const overview& sums) {
  const bool has_limits = !sums.device_limits.empty();
  table made{std::string("Work, estimated from each kernel's code") +
                 (has_limits ? "" : " (--limits adds shares of the device's limits)"),
             {{"bytes a call", "GB/s", "GFLOP/s"}, "kernel"}};
  if (has_limits) made.heads.cells.emplace_back("share of the limit");
  for (const total& sum : sums.kernels) {
    if (sum.estimated_time == 0) continue;
    const std::string mark = sum.estimated.is_partial ? ">" : "~";
    cells figures{mark + size_text(sum.estimated.bytes / std::max<double>(sum.calls, 1)),
                  mark + rate_text(sum.estimated.bytes, sum.estimated_time),
                  mark + rate_text(sum.estimated.operations(), sum.estimated_time)};
    if (has_limits) figures.push_back(share_text(sum));
    made.rows.emplace_back(std::move(figures), sum.label, 0, sum.advice);
  }
  return made;
}

table measured_limits(const overview& sums) {
  table made{"Limits, as measured", {{"GB/s", "float GFLOP/s", "double GFLOP/s"}, "device"}};
  for (const auto& [device, most] : sums.device_limits)
    made.rows.emplace_back(cells{fixed(most.bytes, 1), fixed(most.singles, 1), fixed(most.doubles, 1)},
                           device);
  return made;
}

table copies(const overview& sums) {
  return table_of("Copies: " + time_text(time_of(sums.copies)),
                  {{"time", "calls", "size", "GB/s", "device"}, "copy"}, sums.copies,
                  [](const total& sum) -> cells {
                    return {time_text(sum.time), to_string(sum.calls), size_text(sum.bytes),
                            rate_text(sum.bytes, sum.time), sum.device};
                  });
}

table regions(const overview& sums) {
  return table_of("Regions", {{"host time", "device time", "calls"}, "region"}, sums.regions,
                  [](const total& sum) -> cells {
                    return {time_text(sum.time), time_text(sum.device_time), to_string(sum.calls)};
                  });
}

table spaces(const overview& sums) {
  table made{"Peak memory", {{"peak", "at the end"}, "space"}};
  for (const memory_use& use : sums.spaces)
    made.rows.emplace_back(cells{size_text(use.peak), size_text(use.at_end)}, use.where);
  return made;
}

table labels(const overview& sums) {
  table made{"Memory by label", {{"peak", "at its space's peak", "at the end", "space"}, "label"}};
  for (const memory_use& use : sums.labels)
    made.rows.emplace_back(
        cells{size_text(use.peak), size_text(use.at_peak_of_space), size_text(use.at_end), use.where},
        use.label);
  return made;
}

table first_launches(const std::string& how, const std::vector<total>& totals) {
  return table_of("First launches, " + how + ": " + time_text(time_of(totals)),
                  {{"time", "variants", "device"}, "kernel"}, totals, [](const total& sum) -> cells {
                    return {time_text(sum.time), to_string(sum.calls), sum.device};
                  });
}

table waits(std::vector<total> fences) {
  std::erase_if(fences, [](const total& sum) { return sum.needless_calls == sum.calls; });
  return table_of("Fences where the host waited longest: " + time_text(time_of(fences)),
                  {{"waited", "calls", "longest"}, "fence"}, fences, [](const total& sum) -> cells {
                    return {time_text(sum.time), to_string(sum.calls), time_text(sum.greatest)};
                  });
}

table needless_waits(std::vector<total> fences) {
  std::erase_if(fences, [](const total& sum) { return sum.needless_calls == 0; });
  std::ranges::sort(fences, std::greater{}, &total::needless_calls);
  return table_of(
      "Fences that waited for nothing", {{"times", "of"}, "fence"}, fences,
      [](const total& sum) -> cells { return {to_string(sum.needless_calls), to_string(sum.calls)}; });
}

table unfinished(const overview& sums) {
  table made{"Not seen to finish", {{"calls"}, "name"}};
  for (const auto& [name, count] : sums.unfinished) made.rows.emplace_back(cells{to_string(count)}, name);
  return made;
}

}  // namespace

std::string share_text(const total& kernel) {
  if (!kernel.share_of_limit) return "-";
  return (kernel.estimated.is_partial ? ">" : "~") + fixed(100 * *kernel.share_of_limit, 0) +
         (kernel.is_bound_by_bandwidth ? "% of bandwidth" : "% of arithmetic");
}

std::vector<table> tables_of(const overview& sums) {
  std::vector<table> all{kernels(sums),
                         estimates(sums),
                         measured_limits(sums),
                         copies(sums),
                         regions(sums),
                         spaces(sums),
                         labels(sums),
                         first_launches("compiling", sums.compilations),
                         first_launches("loading cached code", sums.cache_loads),
                         waits(sums.fences),
                         needless_waits(sums.fences),
                         unfinished(sums)};
  std::erase_if(all, [](const table& one) { return one.rows.empty(); });
  return all;
}

}  // namespace spoke::tools::report
