// The machine's topology, as any Kokkos that was built without the hwloc library gives it: unknown, and so
// one of each.
#pragma once

namespace Kokkos::hwloc {

inline bool available() { return false; }
inline bool can_bind_threads() { return false; }
inline unsigned get_available_numa_count() { return 1; }
inline unsigned get_available_cores_per_numa() { return 1; }
inline unsigned get_available_threads_per_core() { return 1; }

}  // namespace Kokkos::hwloc
