#pragma once

#include "backends/cpu/thread_pool.hpp"
#include "backends/interface/backend.hpp"

#include <memory>

namespace spoke::backend::cpu {

/// Every stream feeds the one pool, whose order is theirs too. A command too short to be worth sharing runs
/// on the caller if its stream is idle.
std::unique_ptr<backend::stream> make_stream(thread_pool& pool);

}  // namespace spoke::backend::cpu
