#include "runtime/graphs/recording.hpp"

#include "runtime/buffers/buffer.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/graphs/executable_graph.hpp"
#include "support/error.hpp"

namespace spoke {
namespace {

node_type type_of(const command& work) {
  if (std::holds_alternative<kernel_command>(work.action)) return node_type::kernel;
  if (std::holds_alternative<copy_command>(work.action)) return node_type::memcpy;
  if (const auto* fill = std::get_if<fill_command>(&work.action))
    return fill->pattern_bytes == 1 ? node_type::memset : node_type::memfill;
  if (const auto* prefetch = std::get_if<prefetch_command>(&work.action))
    return prefetch->address ? node_type::prefetch : node_type::memadvise;
  if (std::holds_alternative<native_command>(work.action)) return node_type::native_command;
  if (work.is_host_task()) return node_type::host_task;
  return work.before_all ? node_type::ext_oneapi_barrier : node_type::empty;
}

node_contents contents_of(command& work, const graph& owner) {
  if (const auto* nested = std::get_if<graph_command>(&work.action)) {
    nested->graph->require_same_place(owner.target, *owner.owner);
    return {node_type::subgraph, nested->graph->steps()};
  }
  node_contents contents{type_of(work), {{keep(work, owner.target)}}};
  if (work.sequel) {
    command sequel;
    sequel.action = work.sequel;
    contents.steps.push_back({keep(sequel, owner.target), {0}});
  }
  return contents;
}

}  // namespace

void recording::begin(queue& source) {
  const timeline& line = source.line();
  if (&line.target != &graph_.target || line.owner != graph_.owner) {
    fail(sycl::errc::invalid, "Cannot record a queue of ", line.target.title(), " to a graph of ",
         graph_.target.title(), ": they must share their device and their context.");
  }
  if (!source.change_recorder(nullptr, graph_.shared_from_this()))
    fail(sycl::errc::invalid, "The queue is recording already. Call end_recording first.");
  queues_.emplace_back(&source);
}

void recording::end(queue& source) {
  if (!source.change_recorder(&graph_, nullptr) && source.is_recording())
    fail(sycl::errc::invalid, "The queue is recording to another graph. Call that one's end_recording.");
  std::erase(queues_, ref<queue>(&source));
  if (is_under_way()) return;
  for (const auto& [address, storage] : std::exchange(buffers_, {})) --storage->recordings;
}

void recording::end() {
  while (is_under_way()) end(*ref<queue>(queues_.back()));
}

void recording::draft(node_choices& choices, const std::function<void(queue&)>& submit) {
  if (!drafting_queue_) {
    drafting_queue_ = make_ref<queue>(graph_.target, *graph_.owner, queue_options{});
    drafting_queue_->change_recorder(nullptr, graph_.shared_from_this());
  }
  const auto restore = [this](node_choices** outer) { draft_ = *outer; };
  node_choices* outer = std::exchange(draft_, &choices);
  const std::unique_ptr<node_choices*, decltype(restore)> at_end(&outer, restore);
  submit(*drafting_queue_);
}

void recording::add_choice(node_choices& choices, command& work) const {
  if (!work.requirements.empty() && !graph_.options.allows_buffers) {
    fail(sycl::errc::invalid,
         "A graph does not keep buffers alive. To use accessors in it, construct it with "
         "property::graph::assume_buffer_outlives_graph.");
  }
  for (const ref<event>& earlier : work.after) {
    if (!earlier->node() || &earlier->node()->owner != &graph_) {
      fail(
          sycl::errc::invalid,
          "A command in a graph can depend only on events that were recorded to that graph. Make the graph's "
          "submission depend on the others.");
    }
    choices.after.push_back(earlier->node()->index);
  }
  choices.all.push_back(contents_of(work, graph_));
}

void recording::note_buffers(const node_contents& contents) {
  for (const step& part : contents.steps) {
    if (!part.work) continue;
    for (const requirement& needed : part.work->get().requirements) {
      buffer_storage& storage = needed.access->storage();
      if (buffers_.try_emplace(&storage, &storage).second) ++storage.recordings;
    }
  }
}

ref<event> recording::take(queue& source, command& work) {
  timeline& line = source.line();
  if (&source == drafting_queue_.get()) {
    if (work.before_all)
      fail(sycl::errc::invalid,
           "A barrier orders a queue's commands. Among explicit nodes, use an empty node.");
    add_choice(*draft_, work);
    // Nobody sees this event.
    ref<event> unused = make_ref<event>(line);
    unused->resolve(event::stage::complete);
    return unused;
  }
  if (source.recorder().get() != &graph_) {
    if (!work.follows_node) return {};
    if (!is_under_way()) {
      fail(sycl::errc::invalid,
           "A command depends on an event from a recording that has ended. Depend on the event that "
           "submitting "
           "the finalized graph returns.");
    }
    begin(source);
  }

  auto choices = std::make_shared<node_choices>(&graph_);
  add_choice(*choices, work);
  note_buffers(choices->all.front());
  queue_order& order = orders_[line.id];
  std::vector<std::uint32_t> after;
  if (work.after_all) after = std::exchange(order.since_gate, {});
  if (order.gate) after.push_back(*order.gate);
  std::shared_ptr<graph_node> node = graph_.add(std::move(choices), std::move(after));
  if (line.options.in_order || work.before_all) {
    order.gate = node->index;
  } else {
    order.since_gate.push_back(node->index);
  }
  return make_ref<event>(line, std::move(node));
}

ref<event> record(queue& source, command& work) {
  std::shared_ptr<graph> owner = source.recorder();
  for (const ref<event>& earlier : work.after) {
    if (!owner && earlier->node()) owner = earlier->node()->owner.shared_from_this();
  }
  if (!owner) return {};
  const std::lock_guard lock(owner->mutex);
  return owner->queues->take(source, work);
}

}  // namespace spoke
