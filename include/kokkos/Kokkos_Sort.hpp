// sort and sort_by_key: a radix sort for plain numbers, and a stable merge sort for everything else.
#pragma once

#include <kokkos/Kokkos_NestedSort.hpp>
#include <kokkos/detail/bin_sort.hpp>
#include <kokkos/detail/radix_sort.hpp>

namespace Kokkos {
namespace Impl {

/// Writes positions `first` up to `last` of the merge of two sorted runs. It finds by bisection how much of
/// each run comes before them, so any number of threads can share one merge.
template <class T, class Less>
void merge_part(const T* left, std::size_t left_size, const T* right, std::size_t right_size, T* merged,
                std::size_t first, std::size_t last, const Less& less) {
  std::size_t l = first > right_size ? first - right_size : 0;
  for (std::size_t high = spoke::at_most(first, left_size); l < high;) {
    const std::size_t middle = (l + high) / 2;
    if (less(right[first - 1 - middle], left[middle]))
      high = middle;
    else
      l = middle + 1;
  }
  for (std::size_t r = first - l; l + r < last;) {
    const bool takes_right = l == left_size || (r < right_size && less(right[r], left[l]));
    merged[l + r] = takes_right ? right[r] : left[l];
    ++(takes_right ? r : l);
  }
}

template <class Space, class T, class Less>
void merge_sort(const Space& space, T* data, std::size_t count, const Less& less) {
  constexpr std::size_t part = is_on_device<Space> ? 8 : 32;
  const RangePolicy<Space> each_part(space, 0, (count + part - 1) / part);
  parallel_for("Kokkos::sort: sort runs", each_part, [=](std::size_t p) {
    for (std::size_t next = p * part + 1; next < spoke::at_most((p + 1) * part, count); ++next)
      for (std::size_t i = next; i > p * part && less(data[i], data[i - 1]); --i)
        kokkos_swap(data[i], data[i - 1]);
  });
  const View<T*, Space> spare(view_alloc(space, WithoutInitializing, "Kokkos::sort spare"), count);
  T* from = data;
  T* to = spare.data();
  for (std::size_t run = part; run < count; run *= 2, std::swap(from, to)) {
    parallel_for("Kokkos::sort: merge", each_part, [=](std::size_t p) {
      const std::size_t start = p * part & ~(2 * run - 1);
      const std::size_t size = spoke::at_most(2 * run, count - start);
      const std::size_t left = spoke::at_most(run, size);
      const std::size_t first = p * part - start;
      merge_part(from + start, left, from + start + left, size - left, to + start, first,
                 spoke::at_most(first + part, size), less);
    });
  }
  if (from != data) deep_copy(space, View<T*, Space>(data, count), spare);
}

template <class Space, class T>
void sort_numbers(const Space& space, T* data, std::size_t count) {
  if constexpr (is_on_device<Space>) {
    if (!runs_on_host(space.impl_instance())) {
      return count < INT_MAX ? radix_sort(space, data, count) : merge_sort(space, data, count, std::less<>());
    }
    space.fence("Kokkos::sort: fence before sorting on the host");
  }
  using Word = spoke::atomic_word<T>;
  const spoke::tools::kernel_scope reported(spoke::tools::pattern::parallel_for, "Kokkos::sort",
                                            space.impl_tool_id());
  radix_sort(reinterpret_cast<Word*>(data), count, RadixOrder<Word>::template of<T>());
}

template <class Space, class V, class... Less>
void sort_view(const Space& space, const V& view, const Less&... less) {
  using T = typename V::value_type;
  static_assert(V::rank == 1, "sort takes a View of rank 1.");
  static_assert(reaches<Space, typename V::memory_space>,
                "sort needs an execution space that can access the View.");
  if (view.size() <= 1) return;
  if constexpr (std::is_same_v<typename V::array_layout, LayoutStride>) {
    const View<T*, Space> packed(view_alloc(space, WithoutInitializing, "Kokkos::sort packed"), view.size());
    deep_copy(space, packed, view);
    sort_view(space, packed, less...);
    deep_copy(space, view, packed);
  } else if constexpr (sizeof...(Less) != 0) {
    merge_sort(space, view.data(), view.size(), less...);
  } else if constexpr (has_radix_order<T>) {
    sort_numbers(space, view.data(), view.size());
  } else {
    merge_sort(space, view.data(), view.size(), std::less<>());
  }
}

}  // namespace Impl

/// After the View come nothing, a comparator, or the begin and the end of the part to sort.
template <class Space, class... Properties, class... Rest, Impl::when_execution_space<Space> = 0>
void sort(const Space& space, const View<Properties...>& view, const Rest&... rest) {
  if constexpr (sizeof...(Rest) == 2)
    Impl::sort_view(space, subview(view, pair<std::size_t, std::size_t>(rest...)));
  else
    Impl::sort_view(space, view, rest...);
}
template <class... Properties, class... Rest>
void sort(const View<Properties...>& view, const Rest&... rest) {
  fence("Kokkos::sort: before");
  const typename ViewTraits<Properties...>::execution_space space;
  Kokkos::sort(space, view, rest...);
  space.fence("Kokkos::sort: fence after sorting");
}

/// For a DynamicView, which is sorted in a copy.
template <class Chunked, class... Rest, class Plain = typename Chunked::impl_chunk_type>
void sort(const Chunked& view, const Rest&... rest) {
  const Plain copy(view_alloc(WithoutInitializing, "Kokkos::sort packed"), view.size());
  deep_copy(copy, view);
  Kokkos::sort(copy, rest...);
  deep_copy(view, copy);
}
template <class Space, class Chunked, class... Rest, class = typename Chunked::impl_chunk_type,
          Impl::when_execution_space<Space> = 0>
void sort(const Space&, const Chunked& view, const Rest&... rest) {
  Kokkos::sort(view, rest...);
}

namespace Experimental {

template <class Space, class Keys, class Values, class Less = std::less<>>
void sort_by_key(const Space& space, const Keys& keys, const Values& values, const Less& less = {}) {
  if (keys.extent(0) != values.extent(0)) {
    Impl::throw_runtime_exception("Kokkos::sort_by_key needs as many keys in \"" + keys.label() +
                                  "\" as values in \"" + values.label() + "\".");
  }
  using Entry = pair<typename Keys::value_type, typename Values::value_type>;
  const View<Entry*, Space> entries(view_alloc(space, WithoutInitializing, "Kokkos::sort_by_key"),
                                    keys.size());
  const RangePolicy<Space> each(space, 0, keys.size());
  parallel_for("Kokkos::sort_by_key: pair", each,
               [=](std::size_t i) { entries(i) = Entry(keys(i), values(i)); });
  Impl::sort_view(space, entries, [less](const Entry& a, const Entry& b) { return less(a.first, b.first); });
  parallel_for("Kokkos::sort_by_key: unpair", each,
               [=](std::size_t i) { Kokkos::tie(keys(i), values(i)) = entries(i); });
}

}  // namespace Experimental
}  // namespace Kokkos
