#pragma once

#include "backends/cpu/thread_pool.hpp"
#include "runtime/backend.hpp"

#include <memory>

namespace spoke::backend::cpu {

/// Every stream feeds the one pool, whose order is theirs too. A command too short to be worth sharing runs
/// on the caller if its stream is idle.
std::unique_ptr<backend::stream> make_stream(thread_pool& pool);

/// Writes `count` copies of `pattern`, at least one, on the calling thread.
void fill_with(std::byte* to, std::size_t count, std::span<const std::byte> pattern);

}  // namespace spoke::backend::cpu
