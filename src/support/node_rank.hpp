// The process's place among the ranks of an MPI job on this machine, from its launcher's variables.
#pragma once

#include <optional>

namespace spoke {

struct node_rank {
  unsigned number = 0;
  /// How many ranks this machine has, if the launcher says.
  std::optional<unsigned> count = {};
};

/// Empty outside a job.
std::optional<node_rank> find_node_rank();

}  // namespace spoke
