#include "runtime/graphs/executable_graph.hpp"

#include <spoke/tools.hpp>

#include "runtime/buffers/user_mutex.hpp"
#include "runtime/commands/preparation.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/graphs/batch.hpp"
#include "support/error.hpp"

#include <numeric>

namespace spoke {
namespace {

/// Appends a node's steps, which then follow `after`. Returns the position of a step that ends them all.
std::uint32_t append(std::vector<step>& steps, const std::vector<step>& parts,
                     std::vector<std::uint32_t> after) {
  const auto start = static_cast<std::uint32_t>(steps.size());
  steps.push_back({parts.size() == 1 ? parts.front().work : nullptr, std::move(after)});
  if (parts.size() == 1) return start;
  for (step part : parts) {
    for (std::uint32_t& earlier : part.after) earlier += start + 1;
    if (part.after.empty()) part.after = {start};
    steps.push_back(std::move(part));
  }
  std::vector<std::uint32_t> all(parts.size() + 1);
  std::iota(all.begin(), all.end(), start);
  steps.push_back({nullptr, std::move(all)});
  return steps.size() - 1;
}

ref<event> submit_step(queue& target, const step& part, command& work) {
  if (part.work) {
    const command& kept = part.work->get();
    work.action = kept.action;
    work.payload = kept.payload;
    work.further_copies = kept.further_copies;
    work.label = kept.label;
    work.constants = kept.constants;
    work.requirements.insert(work.requirements.end(), kept.requirements.begin(), kept.requirements.end());
    work.local_memory = kept.local_memory;
    work.local_accessor_bytes = kept.local_accessor_bytes;
  }
  if (!prepare(work, target.line().target)) work.action = std::monostate{};
  return submit_prepared(target, work);
}

ref<event> submit_steps(queue& target, std::span<const step> steps, command& request) {
  if (steps.size() == 1) return submit_step(target, steps.front(), request);
  timeline& line = target.line();
  const ref<event> start = submit_prepared(target, request);
  std::vector<ref<event>> events;
  events.reserve(steps.size());
  command end;
  follow(line, end, *start);
  for (const step& part : steps) {
    command work;
    if (part.after.empty()) follow(line, work, *start);
    for (const std::uint32_t earlier : part.after) follow(line, work, *events[earlier]);
    follow(line, end, *events.emplace_back(submit_step(target, part, work)));
  }
  ref<event> whole = submit_prepared(target, end);
  if (line.options.profiling) whole->take_start_from(start);
  return whole;
}

}  // namespace

executable_graph::executable_graph(const graph& source, bool is_updatable)
    : target_(source.target),
      owner_(source.owner),
      source_id_(source.id),
      is_updatable_(is_updatable),
      order_(source.order()) {
  for (const graph_node& each : source.nodes()) nodes_.push_back({each.contents(), each.predecessors});
}

void executable_graph::require_same_place(const device& target, const context& owner) const {
  if (&target == &target_ && &owner == owner_.get()) return;
  fail(sycl::errc::invalid, "A graph of ", target_.title(), " cannot be used with a queue or a graph of ",
       target.title(), ": they must share their device and their context.");
}

void executable_graph::require_updatable() const {
  if (!is_updatable_)
    fail(sycl::errc::invalid, "This graph cannot be updated. Pass property::graph::updatable to finalize.");
}

void executable_graph::update(std::span<const graph_node* const> nodes) {
  require_updatable();
  const std::lock_guard lock(mutex_);
  for (const graph_node* given : nodes) {
    if (given->owner.id == source_id_ && given->index < nodes_.size()) continue;
    fail(sycl::errc::invalid,
         "The node was not in the graph when that was finalized. Finalize the graph that has it.");
  }
  for (const graph_node* given : nodes) nodes_[given->index].contents = given->contents();
  separate_.clear();
}

void executable_graph::update(const graph& twin) {
  require_updatable();
  require_same_place(twin.target, *twin.owner);
  const std::lock_guard lock(mutex_);
  const auto refuse = [](const auto&... difference) {
    fail(sycl::errc::invalid, "Cannot update a graph from one that is built differently: ", difference...,
         ". Finalize the new one instead.");
  };
  if (twin.nodes().size() != nodes_.size())
    refuse("it has ", twin.nodes().size(), " nodes, not ", nodes_.size());
  for (const graph_node& given : twin.nodes()) {
    const node& own = nodes_[given.index];
    if (given.contents().type != own.contents.type)
      refuse("node ", given.index, " has another kind of command");
    if (given.predecessors != own.predecessors) refuse("node ", given.index, " has other edges");
  }
  for (const graph_node& given : twin.nodes()) nodes_[given.index].contents = given.contents();
  separate_.clear();
}

void executable_graph::plan() {
  if (!separate_.empty()) return;
  std::vector<std::uint32_t> ends(nodes_.size());
  for (const std::uint32_t index : order_) {
    std::vector<std::uint32_t> after = nodes_[index].predecessors;
    for (std::uint32_t& earlier : after) earlier = ends[earlier];
    ends[index] = append(separate_, nodes_[index].contents.steps, std::move(after));
  }
  if (separate_.empty()) separate_.emplace_back();
  batched_.clear();
}

std::vector<step> executable_graph::steps() {
  const std::lock_guard lock(mutex_);
  plan();
  return separate_;
}

ref<event> executable_graph::submit(queue& target, command& request) {
  timeline& line = target.line();
  require_same_place(line.target, *line.owner);
  request.action = std::monostate{};
  const std::lock_guard lock(mutex_);
  plan();
  const bool is_watched = tools::active() || line.checker;
  if (!is_watched && batched_.empty()) batched_ = in_batches(separate_, target_);
  if (last_run_) follow(line, request, *last_run_);
  last_run_ = submit_steps(target, is_watched ? separate_ : batched_, request);
  return last_run_;
}

}  // namespace spoke
