// What the checking device borrows from the CPU device, beyond the backend interface.
#pragma once

#include "backends/cpu/thread_pool.hpp"
#include "backends/interface/backend.hpp"

namespace spoke::backend::cpu {

/// `cpu` is from `discover_cpu`. The pool has a seat for each of its compute units.
thread_pool& pool_of(const backend::device& cpu);

}  // namespace spoke::backend::cpu
