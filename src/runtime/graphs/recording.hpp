// How command groups become a graph's nodes.
#pragma once

#include "runtime/buffers/buffer_storage.hpp"
#include "runtime/graphs/graph.hpp"

#include <functional>
#include <map>

namespace spoke {

/// The queues that record to one graph. Whoever calls it holds the graph's mutex.
class recording {
public:
  explicit recording(graph& owner) : graph_(owner) {}

  bool is_under_way() const { return !queues_.empty(); }
  void begin(queue& source);
  void end(queue& source);
  void end();

  /// Adds to `choices` the command group that `submit` gives the queue, without making a node of it.
  void draft(node_choices& choices, const std::function<void(queue&)>& submit);

  /// Null if the queue has just stopped recording.
  ref<event> take(queue& source, command& work);

  /// The program's own pointer to the graph, whose last copy ends the recording.
  std::weak_ptr<graph> handle;

private:
  /// What a queue's order makes its next node follow.
  struct queue_order {
    /// The last barrier, or an in-order queue's last node.
    std::optional<std::uint32_t> gate;
    std::vector<std::uint32_t> since_gate;
  };

  void add_choice(node_choices& choices, command& work) const;
  void note_buffers(const node_contents& contents);

  graph& graph_;
  std::vector<ref<queue>> queues_;
  /// By the timeline's id.
  std::map<std::uint32_t, queue_order> orders_;
  /// Those whose `recordings` count this one.
  std::map<const buffer_storage*, ref<buffer_storage>> buffers_;

  ref<queue> drafting_queue_;
  node_choices* draft_ = nullptr;
};

/// For a command whose queue is recording, or that follows a node. Null if it is to run after all.
ref<event> record(queue& source, command& work);

}  // namespace spoke
