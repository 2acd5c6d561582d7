// A graph that is being built: its nodes and their edges.
#pragma once

#include <spoke/graph.hpp>

#include "runtime/commands/queue.hpp"
#include "runtime/graphs/buffer_order.hpp"
#include "runtime/graphs/step.hpp"

#include <deque>
#include <mutex>
#include <span>

namespace spoke {

/// What one command group does. A kernel is the first of its steps, and there is always at least one.
struct node_contents {
  node_type type = node_type::empty;
  std::vector<step> steps = {{}};
};

/// What a node does is one of these. The nodes of one dynamic command group share them.
struct node_choices {
  const graph* owner;
  std::vector<node_contents> all = {};
  std::size_t active = 0;
  /// The nodes whose events any of them follows.
  std::vector<std::uint32_t> after = {};
};

/// A pointer to it keeps its graph alive, whose mutex guards it.
struct graph_node {
  graph& owner;
  const std::uint32_t index;
  const std::shared_ptr<node_choices> choices;
  std::vector<std::uint32_t> predecessors = {};
  std::vector<std::uint32_t> successors = {};

  node_contents& contents() const { return choices->all[choices->active]; }
};

struct graph_options {
  bool checks_cycles = true;
  bool allows_buffers = false;
};

class recording;

/// Whoever calls it holds `mutex`. Misuse throws errc::invalid.
class graph : public std::enable_shared_from_this<graph> {
public:
  graph(device& target, context& owner, graph_options options);
  ~graph();

  device& target;
  const ref<context> owner;
  const graph_options options;
  const std::size_t id;
  /// A command group function may ask about the graph that it is being added to.
  std::recursive_mutex mutex;
  const std::unique_ptr<recording> queues;

  const std::deque<graph_node>& nodes() const { return nodes_; }
  std::shared_ptr<graph_node> share(std::uint32_t index) { return {shared_from_this(), &nodes_[index]}; }
  std::uint32_t index_of(const graph_node& node) const;
  std::vector<std::uint32_t> leaves() const;

  /// It follows `after`, and whatever its events and accessors imply.
  std::shared_ptr<graph_node> add(std::shared_ptr<node_choices> choices, std::vector<std::uint32_t> after);
  void make_edge(const graph_node& from, const graph_node& to);
  /// Keeps the size of an nd_range kernel's work-groups unless `has_groups`.
  void change_range(const graph_node& node, launch_shape shape, bool has_groups) const;

  /// Each node comes after those that it follows, and otherwise as it was added.
  std::vector<std::uint32_t> order() const;
  /// In Graphviz's language.
  std::string describe(bool verbose) const;

private:
  bool reaches(std::uint32_t from, std::uint32_t to) const;

  std::deque<graph_node> nodes_;
  buffer_order buffers_;
};

}  // namespace spoke
