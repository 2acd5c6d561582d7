// Which of the machine's cores this process uses.
#pragma once

#include "support/node_rank.hpp"

#include <pthread.h>

#include <vector>

namespace spoke {

struct core_share {
  /// Where its threads may run.
  std::vector<unsigned> cores;
  unsigned threads = 1;
};

/// A process has all the cores that it is allowed, unless other ranks of its job are allowed them too.
core_share share_cores(std::vector<unsigned> allowed, unsigned machine_cores,
                       const std::optional<node_rank>& rank);

/// The same for this process, from its affinity mask at the first call and from the places of OpenMP.
const core_share& own_cores();

void keep_to_own_cores(pthread_attr_t& thread);

}  // namespace spoke
