// Kokkos::Experimental::Graph: work that is described once and submitted many times. On the device it becomes
// one of the runtime's graphs, with its nodes in the order in which they were added.
#pragma once

#include <kokkos/Kokkos_Core.hpp>
#include <kokkos/detail/graph_runtime.hpp>

#include <memory>
#include <optional>

namespace Kokkos {
namespace Impl {

template <class Space>
struct GraphNodes {
  Space space;
  /// Each submits its work to the instance that it is given, and keeps its Views alive.
  std::vector<std::function<void(const Space&)>> all = {};
  bool is_instantiated = false;
  std::optional<Space> recorded = {};

  void submit_each(const Space& on) const {
    for (const auto& node : all) node(on);
  }
};

}  // namespace Impl

namespace Experimental {

struct TypeErasedTag {};

/// A node can only follow earlier ones, so their order alone keeps every dependency.
template <class Space, class Kernel = TypeErasedTag, class Predecessor = TypeErasedTag>
class GraphNodeRef {
public:
  using execution_space = Space;

  GraphNodeRef() = default;
  explicit GraphNodeRef(const std::weak_ptr<Impl::GraphNodes<Space>>& graph) : graph_(graph) {}

  template <class Given, class Functor, Impl::when_policy<Given> = 0>
  GraphNodeRef then_parallel_for(const std::string& label, const Given& given, const Functor& functor) const {
    return add([=](const Space& on) { Kokkos::parallel_for(label, moved_to(on, given), functor); });
  }
  template <class Given, class Functor, class Result, Impl::when_policy<Given> = 0>
  GraphNodeRef then_parallel_reduce(const std::string& label, const Given& given, const Functor& functor,
                                    const Result& result) const {
    static_assert(is_view_v<Result> || is_reducer_v<Result>,
                  "In a graph, a reduction's result must be a View or a reducer of one.");
    return add(
        [=](const Space& on) { Kokkos::parallel_reduce(label, moved_to(on, given), functor, result); });
  }
  template <class Functor>
  GraphNodeRef then(const std::string& label, const Functor& functor) const {
    return then_parallel_for(label, 1, [functor](int) { functor(); });
  }
  template <class Functor>
  GraphNodeRef then_host(const std::string& /*label*/, const Functor& functor) const {
    return add([=](const Space& on) {
      if constexpr (Impl::is_on_device<Space>)
        Impl::run_host_task(on.impl_instance(), functor);
      else
        functor();
    });
  }

  template <class Given, class Functor, Impl::when_policy<Given> = 0>
  GraphNodeRef then_parallel_for(const Given& given, const Functor& functor) const {
    return then_parallel_for("", given, functor);
  }
  template <class Given, class Functor, class Result, Impl::when_policy<Given> = 0>
  GraphNodeRef then_parallel_reduce(const Given& given, const Functor& functor, const Result& result) const {
    return then_parallel_reduce("", given, functor, result);
  }
  template <class Functor>
  GraphNodeRef then(const std::string& label, const Space&, const Functor& functor) const {
    return then(label, functor);
  }
  template <class Functor>
  GraphNodeRef then(const Functor& functor) const {
    return then("", functor);
  }

private:
  template <class Given>
  static auto moved_to(const Space& on, const Given& given) {
    if constexpr (is_execution_policy_v<Given>) {
      static_assert(std::is_same_v<typename Given::execution_space, Space>,
                    "A node's policy must have the graph's execution space.");
      Given policy = given;
      policy.impl_set_space(on);
      return policy;
    } else {
      return RangePolicy<Space>(on, 0, given);
    }
  }

  GraphNodeRef add(std::function<void(const Space&)> node) const {
    const auto graph = graph_.lock();
    if (!graph || graph->is_instantiated)
      Impl::throw_runtime_exception(
          "Kokkos::Experimental::Graph: add every node before the graph is instantiated, submitted or "
          "destroyed.");
    graph->all.push_back(std::move(node));
    return *this;
  }

  std::weak_ptr<Impl::GraphNodes<Space>> graph_;
};

template <class First, class... Rest>
First when_all(const First& first, const Rest&...) {
  return first;
}

template <class Space = DefaultExecutionSpace>
class Graph {
public:
  using execution_space = Space;

  Graph(const Space& space = {}) : nodes_(new Impl::GraphNodes<Space>{space}) {}

  const Space& get_execution_space() const { return nodes_->space; }
  GraphNodeRef<Space> root_node() const { return GraphNodeRef<Space>(nodes_); }

  void instantiate() const {
    if (std::exchange(nodes_->is_instantiated, true)) return;
    // A tool hears of each node when it is submitted.
    if constexpr (Impl::is_on_device<Space>) {
      if (spoke::tools::active()) return;
      const Space recorder = nodes_->space.impl_sibling();
      Impl::record_graph(recorder.impl_instance(), [&] { nodes_->submit_each(recorder); });
      nodes_->recorded = recorder;
    }
  }

  void submit(const Space& space) const {
    instantiate();
    if (nodes_->recorded)
      Impl::run_graph(space.impl_instance(), nodes_->recorded->impl_instance());
    else
      nodes_->submit_each(space);
  }
  /// Kokkos 5 orders this with the default instance, and Kokkos 4 with the graph's own, so it keeps both
  /// orders.
  void submit() const {
    if (nodes_->space == Space()) return submit(nodes_->space);
    Space().fence("Kokkos::Graph::submit: fence before a graph of another instance");
    submit(nodes_->space);
    nodes_->space.fence("Kokkos::Graph::submit: fence after a graph of another instance");
  }

private:
  std::shared_ptr<Impl::GraphNodes<Space>> nodes_;
};

template <class Space, class Describe>
Graph<Space> create_graph(const Space& space, Describe&& describe) {
  Graph<Space> graph(space);
  describe(graph.root_node());
  return graph;
}
template <class Space = DefaultExecutionSpace, class Describe>
Graph<Space> create_graph(Describe&& describe) {
  return create_graph(Space(), describe);
}

}  // namespace Experimental
}  // namespace Kokkos
