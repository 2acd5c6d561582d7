// Commands that are collected once and run many times (sycl_ext_oneapi_graph).
#pragma once

#include <spoke/graph.hpp>
#include <sycl/queue.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace sycl::ext::oneapi::experimental {

using spoke::node_type;

class SPOKE_API node : sycl::detail::compared_by_identity<node> {
public:
  node() = delete;

  node_type get_type() const;
  std::vector<node> get_predecessors() const;
  std::vector<node> get_successors() const;
  static node get_node_from_event(const event& recorded);

  /// An nd_range kernel keeps the size of its work-groups.
  template <int D>
  void update_range(range<D> extent) {
    change_range(sycl::detail::shape_of(extent), false, false);
  }
  template <int D>
  void update_nd_range(nd_range<D> space) {
    change_range(sycl::detail::shape_of(space), true, space.get_offset() != id<D>());
  }

private:
  friend sycl::detail::backdoor;
  node(sycl::detail::backdoor, std::shared_ptr<spoke::graph_node> impl) : impl_(std::move(impl)) {}
  const void* identity() const { return impl_.get(); }
  void change_range(const spoke::launch_shape& shape, bool has_groups, bool has_offset);

  std::shared_ptr<spoke::graph_node> impl_;
};

#define SPOKE_PROPERTY_OF(owner, kind) \
  sycl::detail::property_tag<sycl::detail::property_kind::kind, sycl::detail::property_owner::owner>

namespace property::graph {
struct no_cycle_check : SPOKE_PROPERTY_OF(graph, no_cycle_check) {};
struct assume_buffer_outlives_graph : SPOKE_PROPERTY_OF(graph, assume_buffer_outlives_graph) {};
struct updatable : SPOKE_PROPERTY_OF(graph, updatable) {};
/// Any graph's submission has times if its queue's commands do.
struct enable_profiling : SPOKE_PROPERTY_OF(graph, enable_graph_profiling) {};
struct enable_native_recording : SPOKE_PROPERTY_OF(graph, enable_native_recording) {};
}  // namespace property::graph

namespace property::node {
struct depends_on_all_leaves : SPOKE_PROPERTY_OF(node, depends_on_all_leaves) {};

class depends_on : public SPOKE_PROPERTY_OF(node, depends_on) {
public:
  template <typename... Nodes>
  depends_on(Nodes... nodes) : nodes_{nodes...} {}

  const std::vector<experimental::node>& get_dependencies() const { return nodes_; }

  template <typename Values>
  void store_in(Values&) const {
    static_assert(sizeof(Values) == 0,
                  "A sycl::property_list cannot hold depends_on. Give it to the graph's add in braces, as in "
                  "add(function, {depends_on(node)}).");
  }

private:
  std::vector<experimental::node> nodes_;
};
}  // namespace property::node
#undef SPOKE_PROPERTY_OF

}  // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

/// Stands for the property_list of a node, which has no room for nodes.
struct node_properties {
  template <typename... Properties, when<(is_property_v<Properties> && ...)> = 0>
  node_properties(const Properties&... properties) {
    (take(properties), ...);
  }
  node_properties(const property_list& properties)
      : follows_leaves(
            properties.has_property<ext::oneapi::experimental::property::node::depends_on_all_leaves>()) {}

  std::vector<ext::oneapi::experimental::node> after;
  bool follows_leaves = false;

private:
  void take(const ext::oneapi::experimental::property::node::depends_on& given) {
    after.insert(after.end(), given.get_dependencies().begin(), given.get_dependencies().end());
  }
  void take(ext::oneapi::experimental::property::node::depends_on_all_leaves) { follows_leaves = true; }
};

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

class dynamic_command_group;

template <>
class SPOKE_API command_graph<graph_state::executable>
    : sycl::detail::compared_by_identity<sycl::detail::executable_graph> {
public:
  command_graph() = delete;

  void update(const node& changed) { update(std::vector<node>{changed}); }
  void update(const std::vector<node>& changed);
  void update(const command_graph<graph_state::modifiable>& twin);

  /// No graph owns memory.
  std::size_t get_required_mem_size() const noexcept { return 0; }

private:
  friend sycl::detail::backdoor;
  command_graph(sycl::detail::backdoor, std::shared_ptr<spoke::executable_graph> impl)
      : impl_(std::move(impl)) {}
  const void* identity() const { return impl_.get(); }

  std::shared_ptr<spoke::executable_graph> impl_;
};

/// Modifiable. It is the primary template so that its constructors deduce the state.
template <graph_state State>
class SPOKE_API command_graph : sycl::detail::compared_by_identity<command_graph<State>> {
public:
  command_graph(const context& owner, const device& target, const property_list& properties = {});
  command_graph(const queue& model, const property_list& properties = {})
      : command_graph(model.get_context(), model.get_device(), properties) {}
  explicit command_graph(const device& target, const property_list& properties = {})
      : command_graph(target.get_platform().khr_get_default_context(), target, properties) {}

  command_graph<graph_state::executable> finalize(const property_list& properties = {}) const;

  void begin_recording(const queue& source, const property_list& properties = {});
  void begin_recording(const std::vector<queue>& sources, const property_list& properties = {}) {
    for (const queue& source : sources) begin_recording(source, properties);
  }
  void end_recording();
  void end_recording(const queue& source);
  void end_recording(const std::vector<queue>& sources) {
    for (const queue& source : sources) end_recording(source);
  }

  node add(const sycl::detail::node_properties& properties = {}) {
    return add([](handler&) {}, properties);
  }
  template <typename CommandGroup, sycl::detail::when<std::is_invocable_v<CommandGroup&, handler&>> = 0>
  node add(CommandGroup command_group, const sycl::detail::node_properties& properties = {}) {
    return add_function(std::ref(command_group), properties);
  }
  node add(const dynamic_command_group& choices, const sycl::detail::node_properties& properties = {});
  void make_edge(const node& from, const node& to);

  void print_graph(const std::string& path, bool verbose = false) const;
  std::vector<node> get_nodes() const;
  std::vector<node> get_root_nodes() const;
  bool empty() const;
  std::size_t get_id() const noexcept;

private:
  friend sycl::detail::backdoor;
  command_graph(sycl::detail::backdoor, std::shared_ptr<spoke::graph> impl) : impl_(std::move(impl)) {}
  const void* identity() const { return impl_.get(); }
  node add_function(const std::function<void(handler&)>& command_group,
                    const sycl::detail::node_properties& properties);

  std::shared_ptr<spoke::graph> impl_;
};

extern template class command_graph<graph_state::modifiable>;

/// Command groups of which a node runs one.
class SPOKE_API dynamic_command_group : sycl::detail::compared_by_identity<dynamic_command_group> {
public:
  dynamic_command_group(const command_graph<>& graph,
                        const std::vector<std::function<void(handler&)>>& command_groups);

  std::size_t get_active_index() const;
  void set_active_index(std::size_t index);

private:
  friend sycl::detail::backdoor;
  const void* identity() const { return impl_.get(); }

  /// For its mutex.
  std::shared_ptr<spoke::graph> graph_;
  std::shared_ptr<spoke::node_choices> impl_;
};

template <typename T>
class dynamic_parameter {
  static_assert(sizeof(T) == 0,
                "Spoke has no dynamic_parameter, since a kernel's captures have no argument numbers. Use a "
                "dynamic_command_group, or record the graph again and pass that to update.");

public:
  template <typename Graph>
  dynamic_parameter(const Graph&, const T&);
  dynamic_parameter(const T&);
};

}  // namespace sycl::ext::oneapi::experimental

template <>
struct std::hash<sycl::ext::oneapi::experimental::node> : sycl::detail::identity_hash {};
template <sycl::ext::oneapi::experimental::graph_state State>
struct std::hash<sycl::ext::oneapi::experimental::command_graph<State>> : sycl::detail::identity_hash {};
template <>
struct std::hash<sycl::ext::oneapi::experimental::dynamic_command_group> : sycl::detail::identity_hash {};
