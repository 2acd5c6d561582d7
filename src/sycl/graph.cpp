#include <sycl/ext/oneapi/experimental/graph.hpp>

#include "runtime/devices/device.hpp"
#include "runtime/graphs/executable_graph.hpp"
#include "runtime/graphs/recording.hpp"
#include "support/error.hpp"

#include <fstream>

namespace sycl {

using detail::backdoor;

namespace ext::oneapi::experimental {
namespace {

std::vector<node> nodes_at(spoke::graph& owner, const std::vector<std::uint32_t>& indices) {
  std::vector<node> found;
  found.reserve(indices.size());
  for (const std::uint32_t index : indices) found.push_back(backdoor::make<node>(owner.share(index)));
  return found;
}

void refuse_if_recording(const spoke::graph& owner) {
  if (owner.queues->is_under_way())
    spoke::fail(errc::invalid,
                "Cannot add nodes or edges while a queue records to the graph. Call end_recording first.");
}

void draft(spoke::graph& owner, spoke::node_choices& choices,
           const std::function<void(handler&)>& command_group) {
  owner.queues->draft(choices, [&](spoke::queue& drafting) {
    backdoor::make<queue>(spoke::ref<spoke::queue>(&drafting), property_list()).submit(command_group);
  });
}

node add_node(spoke::graph& owner, std::shared_ptr<spoke::node_choices> choices,
              const sycl::detail::node_properties& properties) {
  std::vector<std::uint32_t> after;
  if (properties.follows_leaves) after = owner.leaves();
  for (const node& earlier : properties.after) after.push_back(owner.index_of(backdoor::impl(earlier)));
  return backdoor::make<node>(owner.add(std::move(choices), std::move(after)));
}

}  // namespace

node_type node::get_type() const {
  const std::lock_guard lock(impl_->owner.mutex);
  return impl_->contents().type;
}

std::vector<node> node::get_predecessors() const {
  const std::lock_guard lock(impl_->owner.mutex);
  return nodes_at(impl_->owner, impl_->predecessors);
}

std::vector<node> node::get_successors() const {
  const std::lock_guard lock(impl_->owner.mutex);
  return nodes_at(impl_->owner, impl_->successors);
}

node node::get_node_from_event(const event& recorded) {
  const spoke::event* const progress = backdoor::impl_pointer(recorded);
  if (!progress || !progress->node())
    spoke::fail(errc::invalid, "The event has no node. Only those of a queue that is recording do.");
  return backdoor::make<node>(progress->node());
}

void node::change_range(const spoke::launch_shape& shape, bool has_groups, bool has_offset) {
  if (has_offset)
    spoke::fail(errc::feature_not_supported,
                "A node's new range cannot have an offset. Add it inside the kernel.");
  const std::lock_guard lock(impl_->owner.mutex);
  impl_->owner.change_range(*impl_, shape, has_groups);
}

void command_graph<graph_state::executable>::update(const std::vector<node>& changed) {
  std::vector<const spoke::graph_node*> nodes;
  nodes.reserve(changed.size());
  for (const node& one : changed) nodes.push_back(&backdoor::impl(one));
  // Nodes of any other graph are refused unread.
  std::unique_lock<std::recursive_mutex> lock;
  if (!nodes.empty()) lock = std::unique_lock(nodes.front()->owner.mutex);
  impl_->update(nodes);
}

void command_graph<graph_state::executable>::update(const command_graph<graph_state::modifiable>& twin) {
  const std::lock_guard lock(backdoor::impl(twin).mutex);
  impl_->update(backdoor::impl(twin));
}

template <graph_state State>
command_graph<State>::command_graph(const context& owner, const device& target,
                                    const property_list& properties) {
  if (properties.has_property<property::graph::enable_native_recording>()) {
    spoke::fail(errc::feature_not_supported,
                "Spoke records graphs itself. Leave out enable_native_recording, and submit native work with "
                "ext_codeplay_enqueue_native_command.");
  }
  const auto body = std::make_shared<spoke::graph>(
      backdoor::impl(owner).require_member(backdoor::impl(target), "make a graph"), backdoor::impl(owner),
      spoke::graph_options{!properties.has_property<property::graph::no_cycle_check>(),
                           properties.has_property<property::graph::assume_buffer_outlives_graph>()});
  // Nodes and events keep the body alive, but only the program's own copies keep it recording.
  impl_ = {body.get(), [owned = body](spoke::graph*) mutable {
             const std::shared_ptr<spoke::graph> last = std::move(owned);
             const std::lock_guard lock(last->mutex);
             last->queues->end();
           }};
  body->queues->handle = impl_;
}

template <graph_state State>
command_graph<graph_state::executable> command_graph<State>::finalize(const property_list& properties) const {
  const std::lock_guard lock(impl_->mutex);
  return backdoor::make<sycl::detail::executable_graph>(std::make_shared<spoke::executable_graph>(
      *impl_, properties.has_property<property::graph::updatable>()));
}

template <graph_state State>
void command_graph<State>::begin_recording(const queue& source, const property_list& /*properties*/) {
  const std::lock_guard lock(impl_->mutex);
  impl_->queues->begin(backdoor::impl(source));
}

template <graph_state State>
void command_graph<State>::end_recording() {
  const std::lock_guard lock(impl_->mutex);
  impl_->queues->end();
}

template <graph_state State>
void command_graph<State>::end_recording(const queue& source) {
  const std::lock_guard lock(impl_->mutex);
  impl_->queues->end(backdoor::impl(source));
}

template <graph_state State>
node command_graph<State>::add_function(const std::function<void(handler&)>& command_group,
                                        const sycl::detail::node_properties& properties) {
  const std::lock_guard lock(impl_->mutex);
  refuse_if_recording(*impl_);
  auto choices = std::make_shared<spoke::node_choices>(impl_.get());
  draft(*impl_, *choices, command_group);
  return add_node(*impl_, std::move(choices), properties);
}

template <graph_state State>
node command_graph<State>::add(const dynamic_command_group& choices,
                               const sycl::detail::node_properties& properties) {
  const std::lock_guard lock(impl_->mutex);
  refuse_if_recording(*impl_);
  if (backdoor::impl(choices).owner != impl_.get())
    spoke::fail(errc::invalid,
                "The dynamic_command_group was constructed with another graph. Add it to that one.");
  return add_node(*impl_, backdoor::owning_pointer(choices), properties);
}

template <graph_state State>
void command_graph<State>::make_edge(const node& from, const node& to) {
  const std::lock_guard lock(impl_->mutex);
  refuse_if_recording(*impl_);
  impl_->make_edge(backdoor::impl(from), backdoor::impl(to));
}

template <graph_state State>
void command_graph<State>::print_graph(const std::string& path, bool verbose) const {
  if (path.size() < 4 || strcasecmp(&path[path.size() - 4], ".dot") != 0)
    spoke::fail(errc::invalid, "Cannot print a graph to ", path,
                ": the only format is Graphviz's, so end the name with .dot.");
  const std::lock_guard lock(impl_->mutex);
  std::ofstream file(path);
  if (!(file << impl_->describe(verbose) << std::flush))
    spoke::fail(errc::invalid, "Cannot print a graph to ", path, ": ", std::strerror(errno), '.');
}

template <graph_state State>
std::vector<node> command_graph<State>::get_nodes() const {
  const std::lock_guard lock(impl_->mutex);
  std::vector<node> all;
  for (const spoke::graph_node& each : impl_->nodes())
    all.push_back(backdoor::make<node>(impl_->share(each.index)));
  return all;
}

template <graph_state State>
std::vector<node> command_graph<State>::get_root_nodes() const {
  const std::lock_guard lock(impl_->mutex);
  std::vector<node> roots = get_nodes();
  std::erase_if(roots, [](const node& each) { return !backdoor::impl(each).predecessors.empty(); });
  return roots;
}

template <graph_state State>
bool command_graph<State>::empty() const {
  const std::lock_guard lock(impl_->mutex);
  return impl_->nodes().empty();
}

template <graph_state State>
std::size_t command_graph<State>::get_id() const noexcept {
  return impl_->id;
}

template class command_graph<graph_state::modifiable>;

dynamic_command_group::dynamic_command_group(const command_graph<>& graph,
                                             const std::vector<std::function<void(handler&)>>& command_groups)
    : graph_(backdoor::impl(graph).shared_from_this()),
      impl_(std::make_shared<spoke::node_choices>(graph_.get())) {
  const std::lock_guard lock(graph_->mutex);
  for (const auto& command_group : command_groups) draft(*graph_, *impl_, command_group);
  const auto are_all = [&](node_type type) {
    return std::ranges::all_of(impl_->all,
                               [type](const spoke::node_contents& one) { return one.type == type; });
  };
  if (impl_->all.empty() || !(are_all(node_type::kernel) || are_all(node_type::host_task)))
    spoke::fail(
        errc::invalid,
        "A dynamic_command_group needs one or more kernels, or one or more host tasks, and nothing else.");
}

std::size_t dynamic_command_group::get_active_index() const {
  const std::lock_guard lock(graph_->mutex);
  return impl_->active;
}

void dynamic_command_group::set_active_index(std::size_t index) {
  const std::lock_guard lock(graph_->mutex);
  if (index >= impl_->all.size())
    spoke::fail(errc::invalid, "A dynamic_command_group of ", impl_->all.size(),
                " command groups has no index ", index, '.');
  impl_->active = index;
}

}  // namespace ext::oneapi::experimental

void handler::ext_oneapi_graph(const detail::executable_graph& graph) {
  group_.set_graph(backdoor::owning_pointer(graph));
}

ext::oneapi::experimental::queue_state queue::ext_oneapi_get_state() const {
  using enum ext::oneapi::experimental::queue_state;
  return impl_->is_recording() ? recording : executing;
}

detail::modifiable_graph queue::ext_oneapi_get_graph() const {
  const std::shared_ptr<spoke::graph> body = impl_->recorder();
  std::shared_ptr<spoke::graph> handle = body ? body->queues->handle.lock() : nullptr;
  if (!handle)
    spoke::fail(errc::invalid,
                "The queue has no graph, as it is not recording. Ask ext_oneapi_get_state first.");
  return backdoor::make<detail::modifiable_graph>(std::move(handle));
}

event queue::ext_oneapi_graph(const detail::executable_graph& graph, const after& earlier) {
  return submit([&](handler& group) {
    earlier.add_to(group);
    group.ext_oneapi_graph(graph);
  });
}

}  // namespace sycl
