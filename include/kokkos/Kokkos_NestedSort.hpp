// Sorts that a team, or one thread's lanes, run inside a kernel.
#pragma once

#include <kokkos/Kokkos_Core.hpp>

namespace Kokkos {
namespace Impl {

/// A bitonic network in which every comparison points the same way, so positions beyond the end can be
/// skipped.
template <Sharers Who, class Member, class Keys, class Less, class... Values>
void bitonic_sort(const Member& team, const Keys& keys, const Less& less, const Values&... values) {
  const auto size = static_cast<unsigned>(keys.extent(0));
  for (unsigned half = 1; half < size; half *= 2) {
    for (unsigned distance = half; distance != 0; distance /= 2) {
      team.template impl_for_each<Who>(0U, bit_ceil(size) / 2, [&](unsigned pair) {
        const unsigned low = 2 * pair - (pair & (distance - 1));
        const unsigned high = low ^ (distance == half ? 2 * half - 1 : distance);
        if (high >= size || !less(keys(high), keys(low))) return;
        kokkos_swap(keys(low), keys(high));
        (kokkos_swap(values(low), values(high)), ...);
      });
      Who == Sharers::lanes ? team.impl_sync_lanes() : team.team_barrier();
    }
  }
}

}  // namespace Impl

namespace Experimental {

template <class Member, class Keys, class Less = std::less<>>
void sort_team(const Member& team, const Keys& keys, const Less& less = {}) {
  Impl::bitonic_sort<Impl::Sharers::all>(team, keys, less);
}
template <class Member, class Keys, class Values, class Less = std::less<>>
void sort_by_key_team(const Member& team, const Keys& keys, const Values& values, const Less& less = {}) {
  Impl::bitonic_sort<Impl::Sharers::all>(team, keys, less, values);
}
template <class Member, class Keys, class Less = std::less<>>
void sort_thread(const Member& team, const Keys& keys, const Less& less = {}) {
  Impl::bitonic_sort<Impl::Sharers::lanes>(team, keys, less);
}
template <class Member, class Keys, class Values, class Less = std::less<>>
void sort_by_key_thread(const Member& team, const Keys& keys, const Values& values, const Less& less = {}) {
  Impl::bitonic_sort<Impl::Sharers::lanes>(team, keys, less, values);
}

}  // namespace Experimental
}  // namespace Kokkos
