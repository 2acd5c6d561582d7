// Nodes are added one by one. Capturing a stream would make other threads' waits for the GPU fail meanwhile.
#include "backends/cuda/replay.hpp"

#include "backends/cuda/kernel.hpp"
#include "backends/cuda/transfers.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

namespace spoke::backend::cuda {
namespace {

using owned_executable = std::unique_ptr<CUgraphExec_st, release_handle>;
using node_list = std::vector<node_handle>;

/// Each call adds a command after `ends`, which it replaces with the command's own, or returns false.
class graph_builder {
public:
  explicit graph_builder(const gpu& owner) : owner_(owner) {
    graph_handle made = nullptr;
    cuGraphCreate(&made, 0);
    graph_.reset(made);
    cuCtxGetCurrent(&context_);
  }

  bool add(node_list& ends, std::monostate) {
    if (ends.size() > 1) add_node(cuGraphAddEmptyNode, ends);
    return true;
  }

  bool add(node_list& ends, const launch& request) {
    if (request.closure.size() > format::ptx_max_closure_bytes) return false;
    const auto& code = static_cast<const kernel&>(request.kernel);
    code.describe(request.parameters, request.closure.data(),
                  [&](const kernel_node& part) { add_kernel(ends, part, code.facts().ptx.starts_early); });
    return true;
  }

  bool add(node_list& ends, const copy_command& copy) {
    // Without concurrent access, a node must be told on which side managed memory is.
    if (copy.rows * copy.slices != 1 || copy.row_bytes > INT32_MAX ||
        type_of(copy.from) == memory_type::pageable || type_of(copy.to) == memory_type::pageable ||
        owner_.attribute(device_attribute::concurrent_managed_access) == 0)
      return false;
    const copy_node node{{.address = copy.from}, {.address = copy.to}, copy.row_bytes};
    add_node(cuGraphAddMemcpyNode, ends, &node, context_);
    return true;
  }

  bool add(node_list& ends, const fill_command& fill) {
    const std::size_t period = period_of({static_cast<const std::byte*>(fill.pattern), fill.pattern_bytes});
    if (period == 3 || period > sizeof(unsigned) || reinterpret_cast<std::uintptr_t>(fill.to) % period != 0 ||
        type_of(fill.to) != memory_type::device)
      return false;
    fill_node node{.to = fill.to,
                   .value_bytes = static_cast<unsigned>(period),
                   .count = fill.count * (fill.pattern_bytes / period)};
    std::memcpy(&node.value, fill.pattern, period);
    add_node(cuGraphAddMemsetNode, ends, &node, context_);
    return true;
  }

  static bool add(node_list& /*ends*/, const prefetch_command& /*prefetch*/) { return false; }

  /// Null if it has no nodes.
  owned_executable finish() const {
    executable_handle made = nullptr;
    if (has_nodes_) cuGraphInstantiateWithFlags(&made, graph_.get(), 0);
    return owned_executable(made);
  }

private:
  void add_kernel(node_list& ends, const kernel_node& part, bool starts_early) {
    node_handle earlier = nullptr;
    if (starts_early && cuGraphAddDependencies.unchecked && ends.size() == 1 && kernels_.contains(ends[0]))
      earlier = std::exchange(ends, {})[0];
    add_node(cuGraphAddKernelNode, ends, &part);
    kernels_.insert(ends[0]);
    constexpr early_edge edge;
    if (earlier) cuGraphAddDependencies(graph_.get(), &earlier, ends.data(), &edge, 1);
  }

  void add_node(const auto& call, node_list& ends, auto... details) {
    node_handle made = nullptr;
    call(&made, graph_.get(), ends.data(), ends.size(), details...);
    ends = {made};
    has_nodes_ = true;
  }

  const gpu& owner_;
  std::unique_ptr<CUgraph_st, release_handle> graph_;
  context_handle context_ = nullptr;
  std::set<node_handle> kernels_;
  bool has_nodes_ = false;
};

class replay final : public backend::replay {
public:
  replay(const gpu& owner, std::span<const replayed_step> steps) {
    std::vector<node_list> ends(steps.size());
    for (std::size_t next = 0; next < steps.size();) {
      const std::size_t first = next;
      graph_builder graph(owner);
      const auto add = [&](const auto& command) { return graph.add(ends[next], command); };
      for (; next < steps.size(); ++next) {
        node_list& own = ends[next];
        for (const std::uint32_t earlier : steps[next].after) {
          // The stream keeps earlier pieces ahead.
          if (earlier >= first) own.insert(own.end(), ends[earlier].begin(), ends[earlier].end());
        }
        std::ranges::sort(own);
        own.erase(std::ranges::unique(own).begin(), own.end());
        if (!std::visit(add, steps[next].command)) break;
      }
      pieces_.push_back({graph.finish(), next < steps.size() ? steps[next++].command : replayed_command{}});
    }
  }

  void run(backend::stream& on) override {
    const auto run_alone = [&]<typename Command>(const Command& command) {
      if constexpr (!std::is_same_v<Command, std::monostate>) on.run(command);
    };
    for (const piece& next : pieces_) {
      if (next.graph) cuGraphLaunch(next.graph.get(), static_cast<stream_handle>(on.native()));
      std::visit(run_alone, next.then);
    }
  }

private:
  struct piece {
    owned_executable graph;
    replayed_command then;
  };

  std::vector<piece> pieces_;
};

}  // namespace

std::unique_ptr<backend::replay> make_replay(const gpu& owner, std::span<const replayed_step> steps) {
  return std::make_unique<replay>(owner, steps);
}

}  // namespace spoke::backend::cuda
