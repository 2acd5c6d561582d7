// Which of the machine's processors this process uses.
#pragma once

#include "support/node_rank.hpp"
#include "support/topology.hpp"

#include <pthread.h>

namespace spoke {

struct core_share {
  /// Where its threads may run, in ascending order.
  processor_list processors;
  unsigned threads = 1;
};

/// A process has all that its affinity mask allows, unless other ranks of its job are allowed the same or a
/// quota is smaller. `machine` matters only if there are other ranks.
core_share share_cores(processor_list allowed, const topology& machine, const std::optional<node_rank>& rank,
                       std::optional<double> quota);

/// A place for each of `threads`, neighbours first. Empty unless they fill every core among `processors`: the
/// rest may be meant for other processes, which would choose the same places.
std::vector<processor_list> place_threads(unsigned threads, const processor_list& processors,
                                          const topology& machine);

/// This process's share, from its affinity mask at the first call and from the places of OpenMP.
const core_share& own_cores();

void keep_to_own_cores(pthread_attr_t& thread);
void bind_this_thread(const processor_list& place);

}  // namespace spoke
