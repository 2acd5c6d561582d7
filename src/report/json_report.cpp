#include "report/json_report.hpp"

#include <nlohmann/json.hpp>

namespace spoke::tools::report {
namespace {

using json = nlohmann::ordered_json;

constexpr double second = 1e9;

json list_of(const auto& items, const auto& describe) {
  json list = json::array();
  for (const auto& item : items) list.push_back(describe(item));
  return list;
}

json times(const total& sum) {
  return {{"label", sum.label},
          {"calls", sum.calls},
          {"seconds", sum.time / second},
          {"least_seconds", sum.least / second},
          {"greatest_seconds", sum.greatest / second}};
}

json with(json object, const json& more) {
  object.update(more);
  return object;
}

json on_device(const total& sum) { return with(times(sum), {{"device", sum.device}}); }

json kernel(const total& sum) {
  if (sum.estimated_time == 0) return on_device(sum);
  json estimate{{"bytes", sum.estimated.bytes},
                {"float_operations", sum.estimated.singles},
                {"double_operations", sum.estimated.doubles},
                {"is_partial", sum.estimated.is_partial},
                {"advice", sum.advice}};
  if (sum.share_of_limit)
    estimate.update(
        {{"limit", sum.is_bound_by_bandwidth ? "bandwidth" : "arithmetic"}, {"share", *sum.share_of_limit}});
  return with(on_device(sum), {{"estimate", estimate}});
}

json copy(const total& sum) { return with(on_device(sum), {{"bytes", sum.bytes}}); }
json fence(const total& sum) { return with(on_device(sum), {{"needless_calls", sum.needless_calls}}); }

json region(const total& sum) {
  return with(times(sum), {{"device_seconds", sum.device_time / second}, {"depth", sum.depth}});
}

json space(const memory_use& use) {
  return {{"space", use.where}, {"peak_bytes", use.peak}, {"bytes_at_end", use.at_end}};
}

json label(const memory_use& use) {
  return with(space(use), {{"label", use.label}, {"bytes_at_peak_of_space", use.at_peak_of_space}});
}

json device(const limits_by_device::value_type& entry) {
  return {{"device", entry.first},
          {"bytes_per_second", entry.second.bytes * second},
          {"float_operations_per_second", entry.second.singles * second},
          {"double_operations_per_second", entry.second.doubles * second}};
}

json process(const overview& sums) {
  const process_profile& run = sums.process;
  return {{"program", run.program},
          {"host", run.host},
          {"process", run.process},
          {"rank", run.rank < 0 ? json() : json(run.rank)},
          {"seconds", (run.end - run.begin) / second},
          {"is_cut_short", run.is_cut},
          {"kernels", list_of(sums.kernels, kernel)},
          {"copies", list_of(sums.copies, copy)},
          {"regions", list_of(sums.regions, region)},
          {"fences", list_of(sums.fences, fence)},
          {"compilations", list_of(sums.compilations, on_device)},
          {"cache_loads", list_of(sums.cache_loads, on_device)},
          {"spaces", list_of(sums.spaces, space)},
          {"allocations", list_of(sums.labels, label)},
          {"limits", list_of(sums.device_limits, device)}};
}

}  // namespace

void write_json(std::span<const overview> processes, std::ostream& out) {
  out << json{{"processes", list_of(processes, process)}}.dump(2, ' ', false, json::error_handler_t::replace)
      << '\n';
}

}  // namespace spoke::tools::report
