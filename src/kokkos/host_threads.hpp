#pragma once

namespace Kokkos::Impl {

/// How many threads the Threads and OpenMP spaces use. Call it before any work.
void set_host_concurrency(int threads);

}  // namespace Kokkos::Impl
