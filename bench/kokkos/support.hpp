// The Kokkos workloads are written as portable applications are: with default layouts, Kokkos::AUTO and no
// tuning for any one implementation. Each calls `pick` first, which starts Kokkos.
#pragma once

#include <Kokkos_Core.hpp>

#include "../problems/data.hpp"

namespace bench {

template <typename T>
Kokkos::View<T*> on_device(const vector<T>& values) {
  const Kokkos::View<T*> copy("input", values.size());
  Kokkos::deep_copy(copy, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return copy;
}

template <typename View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

/// Times work that may still be running when `step` returns.
template <typename Step>
double time_fenced(const Step& step) {
  return time_step([&] {
    step();
    Kokkos::fence();
  });
}

}  // namespace bench
