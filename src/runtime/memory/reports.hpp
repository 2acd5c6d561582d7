// Describes memory to tools and to the checker.
#pragma once

#include <spoke/tools.hpp>

#include "runtime/memory/allocations.hpp"

namespace spoke::reports {

/// The labels point into `memory`, which is empty for an address that the runtime did not allocate.
tools::place place_of(const allocation& memory, const void* address);

void allocated(const allocation& memory);
void relabelled(const allocation& memory);
void deallocating(const allocation& memory);

/// For ordinary host memory that a programming model has labelled.
void host_block_allocated(const tools::place& where, std::uint64_t bytes);
void host_block_deallocating(const tools::place& where, std::uint64_t bytes);

}  // namespace spoke::reports
