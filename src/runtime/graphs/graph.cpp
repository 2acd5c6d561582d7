#include "runtime/graphs/graph.hpp"

#include "runtime/graphs/recording.hpp"
#include "runtime/kernels/kernel.hpp"
#include "support/error.hpp"

#include <iomanip>
#include <queue>
#include <set>
#include <sstream>

namespace spoke {
namespace {

std::size_t next_id() {
  static std::atomic<std::size_t> count{0};
  return ++count;
}

/// In the order of node_type.
constexpr const char* type_names[] = {"empty",   "subgraph",  "kernel",        "memcpy",
                                      "memset",  "fill",      "prefetch",      "mem_advise",
                                      "barrier", "host task", "native command"};

std::string label_of(const node_contents& contents, bool verbose) {
  std::string label = type_names[static_cast<int>(contents.type)];
  const step& first = contents.steps.front();
  if (const auto* launch = first.as<kernel_command>()) {
    label += concat(' ', first.work->get().label ? first.work->get().label : launch->source->name());
    if (verbose) label += " over " + spell_axes(launch->shape.global, launch->shape.dimensions);
  } else if (const auto* copy = first.as<copy_command>(); copy && verbose) {
    label += concat(" of ", copy->row_bytes * copy->rows * copy->slices, " bytes from ", copy->from, " to ",
                    copy->to);
  } else if (const auto* fill = first.as<fill_command>(); fill && verbose) {
    label += concat(" of ", fill->count * fill->pattern_bytes, " bytes at ", fill->to);
  }
  return label;
}

}  // namespace

graph::graph(device& target, context& owner, graph_options options)
    : target(target),
      owner(&owner),
      options(options),
      id(next_id()),
      queues(std::make_unique<recording>(*this)) {}

graph::~graph() = default;

std::uint32_t graph::index_of(const graph_node& node) const {
  if (&node.owner != this)
    fail(sycl::errc::invalid, "The node belongs to another graph. Edges and updates stay within one graph.");
  return node.index;
}

std::vector<std::uint32_t> graph::leaves() const {
  std::vector<std::uint32_t> found;
  for (const graph_node& node : nodes_) {
    if (node.successors.empty()) found.push_back(node.index);
  }
  return found;
}

std::shared_ptr<graph_node> graph::add(std::shared_ptr<node_choices> choices,
                                       std::vector<std::uint32_t> after) {
  const auto index = static_cast<std::uint32_t>(nodes_.size());
  after.insert(after.end(), choices->after.begin(), choices->after.end());
  for (const node_contents& contents : choices->all) {
    for (const step& part : contents.steps) {
      if (!part.work) continue;
      for (const requirement& needed : part.work->get().requirements) buffers_.add(index, needed, after);
    }
  }
  sort_without_repeats(after);
  for (const std::uint32_t earlier : after) nodes_[earlier].successors.push_back(index);
  nodes_.push_back({*this, index, std::move(choices), std::move(after)});
  return share(index);
}

bool graph::reaches(std::uint32_t from, std::uint32_t to) const {
  std::set<std::uint32_t> seen{from};
  for (std::vector<std::uint32_t> next{from}; !next.empty();) {
    const graph_node& node = nodes_[next.back()];
    next.pop_back();
    for (const std::uint32_t later : node.successors) {
      if (seen.insert(later).second) next.push_back(later);
    }
  }
  return seen.contains(to);
}

void graph::make_edge(const graph_node& from, const graph_node& to) {
  graph_node& first = nodes_[index_of(from)];
  graph_node& second = nodes_[index_of(to)];
  if (&first == &second ||
      (options.checks_cycles && !first.predecessors.empty() && reaches(to.index, from.index))) {
    fail(sycl::errc::invalid, "An edge from node ", from.index, " to node ", to.index,
         " would make a cycle. To repeat commands, submit the graph again.");
  }
  const bool exists = first.successors.size() < second.predecessors.size()
                          ? std::ranges::count(first.successors, to.index) != 0
                          : std::ranges::count(second.predecessors, from.index) != 0;
  if (exists) return;
  first.successors.push_back(to.index);
  second.predecessors.push_back(from.index);
}

void graph::change_range(const graph_node& node, launch_shape shape, bool has_groups) const {
  if (node.contents().type != node_type::kernel)
    fail(sycl::errc::invalid, "Only a kernel's node has a range.");
  step& first = node.contents().steps.front();
  command changed = first.work->get();
  auto& launch = std::get<kernel_command>(changed.action);
  const auto refuse = [&](const auto&... reason) {
    fail(sycl::errc::invalid, "Cannot change the range of kernel '", launch.source->name(), "': ", reason...,
         ". Record the graph again, and update from that.");
  };
  const kernel_kind kind = launch.source->description().kind;
  if (kind == kernel_kind::single_task) refuse("it is a single task");
  if (launch.shape.workspace_bytes != 0) refuse("its reduction was planned for the old range");
  if (shape.dimensions != launch.shape.dimensions)
    refuse("it has ", launch.shape.dimensions, " dimensions, and the new range has ", shape.dimensions);
  if (!has_groups || kind != kernel_kind::nd_range) std::ranges::copy(launch.shape.local, shape.local);
  launch.shape = shape;
  first.work = keep(changed, target);
}

std::vector<std::uint32_t> graph::order() const {
  std::vector<std::size_t> awaited;
  awaited.reserve(nodes_.size());
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> ready;
  for (const graph_node& node : nodes_) {
    awaited.push_back(node.predecessors.size());
    if (node.predecessors.empty()) ready.push(node.index);
  }
  std::vector<std::uint32_t> ordered;
  while (!ready.empty()) {
    ordered.push_back(ready.top());
    ready.pop();
    for (const std::uint32_t later : nodes_[ordered.back()].successors) {
      if (--awaited[later] == 0) ready.push(later);
    }
  }
  if (ordered.size() != nodes_.size())
    fail(sycl::errc::invalid,
         "The graph has a cycle. Leave out no_cycle_check to find the edge that closes it.");
  return ordered;
}

std::string graph::describe(bool verbose) const {
  std::ostringstream text;
  text << "digraph dot {\n";
  for (const graph_node& node : nodes_) {
    text << "  " << node.index << " [label=" << std::quoted(label_of(node.contents(), verbose)) << "];\n";
    for (const std::uint32_t earlier : node.predecessors)
      text << "  " << earlier << " -> " << node.index << ";\n";
  }
  return std::move(text).str() + "}\n";
}

}  // namespace spoke
