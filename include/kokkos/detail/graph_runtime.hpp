// What the library does for graphs.
#pragma once

#include <kokkos/detail/runtime.hpp>

#include <functional>

namespace Kokkos::Impl {

/// Records what `submit` gives a new instance, which then holds the graph and the memory that it needs.
SPOKE_API void record_graph(Instance*, const std::function<void()>& submit);
SPOKE_API void run_graph(Instance*, Instance* recorded);
/// `task` runs in its turn among the instance's commands.
SPOKE_API void run_host_task(Instance*, std::function<void()> task);

}  // namespace Kokkos::Impl
