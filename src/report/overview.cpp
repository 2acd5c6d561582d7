#include "report/overview.hpp"

#include <algorithm>
#include <functional>

namespace spoke::tools::report {
namespace {

double own_time(const activity& one) {
  return one.duration() - std::min(one.duration(), one.fence_time + one.compile_time);
}

void add_call(total& sum, const activity& one, double time) {
  ++sum.calls;
  sum.needless_calls += one.needless;
  sum.least = std::min(sum.least, time);
  sum.greatest = std::max(sum.greatest, time);
}

void add_times(total& sum, const activity& one) {
  sum.time += own_time(one);
  sum.device_time += one.device_time;
  sum.bytes += one.bytes;
}

std::vector<total> totals_of(const process_profile& process, std::initializer_list<category> kinds) {
  std::map<std::size_t, double> later_commands;
  for (const activity& one : process.activities) {
    if (one.continues_call) later_commands[one.parent] += own_time(one);
  }
  struct entry {
    total sum;
    const activity* longest_estimated = nullptr;
  };
  std::map<std::pair<std::uint32_t, std::string>, entry> entries;
  for (const activity& one : process.activities) {
    if (one.delegated || std::ranges::find(kinds, one.kind) == kinds.end()) continue;
    auto& [sum, longest] =
        entries[{one.name, process.device_of(one.kind == category::host_task ? 0 : one.id)}];
    const auto later = later_commands.find(&one - process.activities.data());
    if (!one.continues_call)
      add_call(sum, one, own_time(one) + (later == later_commands.end() ? 0 : later->second));
    add_times(sum, one);
    if (!one.estimated || one.unfinished) continue;
    sum.estimated += one.estimated->amount;
    sum.estimated_time += one.duration();
    if (!longest || one.duration() > longest->duration()) longest = &one;
  }
  std::vector<total> totals;
  for (auto& [key, found] : entries) {
    total& sum = totals.emplace_back(std::move(found.sum));
    sum.label = process.names[key.first];
    sum.device = key.second;
    sum.least = std::min(sum.least, sum.greatest);
    if (found.longest_estimated) sum.advice = process.names[found.longest_estimated->estimated->advice];
  }
  std::ranges::sort(totals, std::greater{}, &total::time);
  return totals;
}

std::vector<total> tree_of_regions(const process_profile& process) {
  struct node {
    total sum;
    std::map<std::uint32_t, std::size_t> children;
  };
  std::vector<node> nodes(1);
  std::map<std::size_t, std::size_t> node_of{{no_parent, 0}};
  for (const activity& one : process.activities) {
    if (one.kind != category::region && one.kind != category::section) continue;
    const std::size_t parent = node_of[one.parent];
    const std::size_t own = nodes[parent].children.try_emplace(one.name, nodes.size()).first->second;
    if (own == nodes.size()) {
      nodes.emplace_back().sum.label = process.names[one.name];
      nodes[own].sum.depth = parent == 0 ? 0 : nodes[parent].sum.depth + 1;
    }
    node_of[&one - process.activities.data()] = own;
    add_call(nodes[own].sum, one, own_time(one));
    add_times(nodes[own].sum, one);
  }
  std::vector<total> listed;
  for (std::vector<std::size_t> waiting{0}; !waiting.empty();) {
    const std::size_t next = waiting.back();
    waiting.pop_back();
    if (next != 0) listed.push_back(nodes[next].sum);
    for (const auto& [name, child] : nodes[next].children) waiting.push_back(child);
    std::ranges::sort(waiting.end() - nodes[next].children.size(), waiting.end(), {},
                      [&](std::size_t child) { return nodes[child].sum.time; });
  }
  return listed;
}

void compare_with(total& kernel, const limits& most) {
  const auto time_for = [](double amount, double rate) { return rate > 0 ? amount / rate : 0; };
  const double moving = time_for(kernel.estimated.bytes, most.bytes);
  const double computing =
      time_for(kernel.estimated.singles, most.singles) + time_for(kernel.estimated.doubles, most.doubles);
  kernel.is_bound_by_bandwidth = moving >= computing;
  kernel.share_of_limit = std::max(moving, computing) / kernel.estimated_time;
}

void add_memory(overview& sums) {
  const std::vector<memory_change>& changes = sums.process.memory;
  std::map<std::string, memory_use> spaces;
  std::map<std::string, const memory_change*> peaks;
  for (const memory_change& change : changes) {
    memory_use& use = spaces[change.where];
    if (change.bytes_in_use > use.peak) peaks[change.where] = &change;
    use = {change.where, "", std::max(use.peak, change.bytes_in_use), change.bytes_in_use};
  }
  std::map<std::pair<std::string, std::uint32_t>, memory_use> labels;
  for (const memory_change& change : changes) {
    if (!change.label) continue;
    const auto [found, is_new] = labels.try_emplace({change.where, *change.label});
    memory_use& use = found->second;
    if (is_new) use = {change.where, sums.process.names[*change.label]};
    use.at_end += change.bytes;
    use.peak = std::max(use.peak, use.at_end);
    if (peaks[change.where] && &change <= peaks[change.where]) use.at_peak_of_space = use.at_end;
  }
  for (const auto& [where, use] : spaces) sums.spaces.push_back(use);
  for (const auto& [key, use] : labels) sums.labels.push_back(use);
  for (auto* list : {&sums.spaces, &sums.labels}) std::ranges::sort(*list, std::greater{}, &memory_use::peak);
}

}  // namespace

overview::overview(const process_profile& process, limits_by_device measured)
    : process(process),
      device_limits(std::move(measured)),
      kernels(totals_of(process, {category::kernel, category::host_task})),
      copies(totals_of(process, {category::copy})),
      regions(tree_of_regions(process)),
      compilations(totals_of(process, {category::compile})),
      cache_loads(totals_of(process, {category::cache_load})),
      fences(totals_of(process, {category::fence})) {
  for (total& kernel : kernels) {
    const auto most = device_limits.find(kernel.device);
    if (most != device_limits.end() && kernel.estimated_time > 0) compare_with(kernel, most->second);
  }
  std::erase_if(fences, [&](const total& sum) { return sum.device == process.device_of(0); });
  add_memory(*this);
  for (const activity& one : process.activities) {
    if (one.unfinished) ++unfinished[process.names[one.name]];
  }
}

double time_of(const std::vector<total>& totals) {
  double time = 0;
  for (const total& sum : totals) time += sum.time;
  return time;
}

}  // namespace spoke::tools::report
