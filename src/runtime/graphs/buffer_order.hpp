#pragma once

#include "runtime/buffers/buffer_plan.hpp"
#include "runtime/commands/command.hpp"

#include <map>

namespace spoke {

class buffer_storage;

/// Finds the edges that a graph's accessors imply. Where the data is does not matter until the graph runs.
class buffer_order {
public:
  /// Appends the nodes that `node` must follow because of this access.
  void add(std::uint32_t node, const requirement& needed, std::vector<std::uint32_t>& after);

private:
  /// No node ever finishes, so none is dropped.
  struct keep_all {
    void operator()(std::vector<std::uint32_t>& /*nodes*/) const {}
    static bool is_under_way(std::uint32_t /*node*/) { return false; }
  };

  /// They count nodes from 1. The nodes keep the storages alive.
  std::map<const buffer_storage*, buffer_plan<std::uint32_t, keep_all>> plans_;
};

}  // namespace spoke
