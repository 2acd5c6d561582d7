#include "report/comparison.hpp"

#include "report/units.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace spoke::tools::report {
namespace {

struct side {
  double time = 0;
  std::uint64_t calls = 0;
};
using run = std::map<std::string, side>;

/// A region goes by its whole path.
run sums_of(std::span<const overview> processes, std::vector<total> overview::* list) {
  run sums;
  for (const overview& process : processes) {
    std::vector<std::string> paths;
    for (const total& one : process.*list) {
      paths.resize(one.depth);
      paths.push_back(paths.empty() ? one.label : paths.back() + " / " + one.label);
      sums[paths.back()].time += one.time;
      sums[paths.back()].calls += one.calls;
    }
  }
  return sums;
}

std::string without_line_numbers(const std::string& label) {
  std::string rest;
  for (const char letter : label) {
    if (!rest.ends_with(':') || letter < '0' || letter > '9') rest += letter;
  }
  return rest;
}

/// An edit moves the lines that unnamed kernels are known by. Their order in a function stays, so those that
/// differ only in their lines are paired in that order, if both runs have equally many.
void follow_moved_lines(run& before, const run& after) {
  std::map<std::string, std::array<std::vector<std::string>, 2>> alike;
  for (const auto& [label, sum] : before) alike[without_line_numbers(label)][0].push_back(label);
  for (const auto& [label, sum] : after) alike[without_line_numbers(label)][1].push_back(label);
  run moved;
  for (auto& [stem, labels] : alike) {
    const bool has_line = stem.find(":)") != std::string::npos || stem.starts_with("sycl::");
    if (labels[0].size() != labels[1].size() || !has_line) continue;
    for (auto& list : labels)
      std::ranges::sort(list, {}, [](const std::string& label) { return std::pair{label.size(), label}; });
    for (std::size_t i = 0; i < labels[0].size(); ++i)
      moved[labels[1][i]] = before.extract(labels[0][i]).mapped();
  }
  before.merge(moved);
}

table table_of(std::string title, std::string noun, run before, run after) {
  follow_moved_lines(before, after);
  for (const auto& [label, sum] : before) after[label];
  std::vector<std::pair<double, row>> changes;
  double all_before = 0;
  double all_after = 0;
  const auto time = [](const side& sum) { return sum.calls == 0 ? "-" : time_text(sum.time); };
  for (const auto& [label, now] : after) {
    const side& then = before[label];
    const std::string ratio = then.time > 0 && now.time > 0 ? fixed(then.time / now.time, 2) + 'x' : "-";
    changes.emplace_back(
        std::abs(now.time - then.time),
        row{{time(then), time(now), ratio, std::to_string(then.calls), std::to_string(now.calls)}, label});
    all_before += then.time;
    all_after += now.time;
  }
  std::ranges::sort(changes, std::greater{}, &std::pair<double, row>::first);
  // Regions overlap, so their sum means nothing.
  if (noun != "region") title += ": " + time_text(all_before) + ", then " + time_text(all_after);
  table made{std::move(title), {{"before", "after", "speed-up", "calls before", "after"}, std::move(noun)}};
  for (auto& [size, one] : changes) made.rows.push_back(std::move(one));
  return made;
}

}  // namespace

std::vector<table> compare(std::span<const overview> before, std::span<const overview> after) {
  std::vector<table> all;
  for (const auto& [title, noun, list] :
       {std::tuple{"Kernels", "kernel", &overview::kernels}, std::tuple{"Copies", "copy", &overview::copies},
        std::tuple{"Regions", "region", &overview::regions},
        std::tuple{"Fences", "fence", &overview::fences}}) {
    all.push_back(table_of(title, noun, sums_of(before, list), sums_of(after, list)));
    if (all.back().rows.empty()) all.pop_back();
  }
  return all;
}

}  // namespace spoke::tools::report
