#pragma once

#include "runtime/graphs/graph.hpp"

namespace spoke {

/// A finalized graph. Its runs follow one another. Any thread may call, and misuse throws errc::invalid.
class executable_graph {
public:
  /// The caller holds the source's mutex, as it does for an update.
  executable_graph(const graph& source, bool is_updatable);

  /// Later runs do what these nodes of the source do now.
  void update(std::span<const graph_node* const> nodes);
  /// Likewise from all of a graph that was built in the same way.
  void update(const graph& twin);

  /// Runs it as the command `request`, whose dependencies it follows.
  ref<event> submit(queue& target, command& request);

  /// All that it does, for a graph that contains it.
  std::vector<step> steps();
  void require_same_place(const device& target, const context& owner) const;

private:
  struct node {
    node_contents contents;
    std::vector<std::uint32_t> predecessors;
  };

  void require_updatable() const;
  void plan();

  device& target_;
  const ref<context> owner_;
  const std::size_t source_id_;
  const bool is_updatable_;
  const std::vector<std::uint32_t> order_;

  std::mutex mutex_;
  std::vector<node> nodes_;
  // Two plans, which are empty until they are needed. Tools and the checker get each command by itself.
  std::vector<step> separate_;
  std::vector<step> batched_;
  ref<event> last_run_;
};

}  // namespace spoke
