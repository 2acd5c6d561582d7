// Iterators over a View of rank 1.
#pragma once

#include <kokkos/detail/view.hpp>
#include <spoke/positional_iterator.hpp>

#include <iterator>

namespace Kokkos {
namespace Impl {

struct StridedOffsets {
  std::ptrdiff_t stride = 1;

  std::ptrdiff_t operator()(std::ptrdiff_t position) const { return position * stride; }
};

template <class T>
using Iterator = spoke::positional_iterator<T, StridedOffsets>;

}  // namespace Impl

namespace Experimental {

template <class... Properties>
Impl::Iterator<typename ViewTraits<Properties...>::value_type> begin(const View<Properties...>& view) {
  static_assert(ViewTraits<Properties...>::rank == 1, "Only a View of rank 1 has iterators.");
  return {view.data(), {static_cast<std::ptrdiff_t>(view.stride(0))}, 0};
}
template <class... Properties>
auto end(const View<Properties...>& view) {
  return Experimental::begin(view) + view.extent(0);
}
template <class... Properties>
Impl::Iterator<typename ViewTraits<Properties...>::const_value_type> cbegin(const View<Properties...>& view) {
  return Experimental::begin(view);
}
template <class... Properties>
auto cend(const View<Properties...>& view) {
  return Experimental::cbegin(view) + view.extent(0);
}

using std::distance;
using std::iter_swap;

}  // namespace Experimental
}  // namespace Kokkos
