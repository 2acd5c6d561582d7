// Parallel forms of the standard algorithms. Each takes a team, or an optional label and an execution space,
// and then the standard's arguments, in which a View may stand for a range or for the start of one.
#pragma once

#include <kokkos/detail/algorithms.hpp>
#include <kokkos/detail/iterator.hpp>

namespace Kokkos {
namespace Impl {

/// What follows the first range, or its start. A `middle` lies between the range's two iterators.
enum class Then { starts, count, range, end, middle };

template <class Argument>
auto as_iterator(const Argument& argument) {
  if constexpr (is_view_v<Argument>)
    return Experimental::begin(argument);
  else
    return argument;
}

template <Then Next, class Run, class Range, class Second, class... Rest>
auto run_on_range(const Run& run, const Range& range, const Second& second, const Rest&... rest) {
  if constexpr (is_view_v<Second> && Next == Then::range)
    return run(range, Experimental::begin(second), Experimental::end(second), rest...);
  else if constexpr (is_view_v<Second> && Next == Then::end)
    return run(range, Experimental::end(second));
  else
    return run(range, as_iterator(second), as_iterator(rest)...);
}
template <Then Next, class Run, class Range>
auto run_on_range(const Run& run, const Range& range) {
  return run(range);
}

/// Finds the range among the arguments: a View, two iterators, or a start and a count.
template <Then Next, class Run, class Runner, class First, class Second, class... Rest>
auto run_algorithm(const Run& run, const Runner& runner, const First& first, const Second& second,
                   const Rest&... rest) {
  const auto start = as_iterator(first);
  if constexpr (Next == Then::count)
    return run_on_range<Next>(run, Algorithms(runner, start, start + std::max<std::ptrdiff_t>(second, 0)),
                              rest...);
  else if constexpr (is_view_v<First>)
    return run_on_range<Next>(run, Algorithms(runner, start, start + first.extent(0)), second, rest...);
  else if constexpr (Next == Then::middle)
    return [&](const auto& last, const auto&... out) {
      return run(Algorithms(runner, first, last), second, out...);
    }(rest...);
  else
    return run_on_range<Next>(run, Algorithms(runner, first, second), rest...);
}
template <Then Next, class Run, class Runner, class V>
auto run_algorithm(const Run& run, const Runner& runner, const V& view) {
  return run(Algorithms(runner, Experimental::begin(view), Experimental::end(view)));
}

}  // namespace Impl

namespace Experimental {

#define KOKKOS_IMPL_ALGORITHM_AS(name, member, next)                                                   \
  template <class Space, class... Arguments, Impl::when_execution_space<Space> = 0>                    \
  auto name(Impl::Label label, const Space& space, const Arguments&... arguments) {                    \
    const auto run = [](const auto& range, const auto&... rest) { return range.member(rest...); };     \
    return Impl::run_algorithm<Impl::Then::next>(run, Impl::SpaceRunner<Space>{label.text, space},     \
                                                 arguments...);                                        \
  }                                                                                                    \
  template <class Space, class... Arguments, Impl::when_execution_space<Space> = 0>                    \
  auto name(const Space& space, const Arguments&... arguments) {                                       \
    return Experimental::name("Kokkos::" #name, space, arguments...);                                  \
  }                                                                                                    \
  template <class Member, class... Arguments, std::enable_if_t<is_team_handle_v<Member>, bool> = true> \
  auto name(const Member& team, const Arguments&... arguments) {                                       \
    const auto run = [](const auto& range, const auto&... rest) { return range.member(rest...); };     \
    return Impl::run_algorithm<Impl::Then::next>(run, Impl::TeamRunner<Member>{team}, arguments...);   \
  }
#define KOKKOS_IMPL_ALGORITHM(name) KOKKOS_IMPL_ALGORITHM_AS(name, name, starts)

// clang-format off
KOKKOS_IMPL_ALGORITHM(for_each) KOKKOS_IMPL_ALGORITHM(fill) KOKKOS_IMPL_ALGORITHM(generate)
KOKKOS_IMPL_ALGORITHM(replace) KOKKOS_IMPL_ALGORITHM(replace_if) KOKKOS_IMPL_ALGORITHM(reverse)
KOKKOS_IMPL_ALGORITHM(transform) KOKKOS_IMPL_ALGORITHM(copy) KOKKOS_IMPL_ALGORITHM(move)
KOKKOS_IMPL_ALGORITHM(reverse_copy) KOKKOS_IMPL_ALGORITHM(replace_copy)
KOKKOS_IMPL_ALGORITHM(replace_copy_if)
KOKKOS_IMPL_ALGORITHM(shift_left) KOKKOS_IMPL_ALGORITHM(shift_right) KOKKOS_IMPL_ALGORITHM(swap_ranges)
KOKKOS_IMPL_ALGORITHM(adjacent_difference) KOKKOS_IMPL_ALGORITHM(find) KOKKOS_IMPL_ALGORITHM(find_if)
KOKKOS_IMPL_ALGORITHM(find_if_not) KOKKOS_IMPL_ALGORITHM(any_of) KOKKOS_IMPL_ALGORITHM(none_of)
KOKKOS_IMPL_ALGORITHM(all_of) KOKKOS_IMPL_ALGORITHM(adjacent_find) KOKKOS_IMPL_ALGORITHM(search_n)
KOKKOS_IMPL_ALGORITHM(is_sorted) KOKKOS_IMPL_ALGORITHM(is_sorted_until)
KOKKOS_IMPL_ALGORITHM(is_partitioned) KOKKOS_IMPL_ALGORITHM(partition_point)
KOKKOS_IMPL_ALGORITHM(partition_copy) KOKKOS_IMPL_ALGORITHM(equal) KOKKOS_IMPL_ALGORITHM(count)
KOKKOS_IMPL_ALGORITHM(count_if) KOKKOS_IMPL_ALGORITHM(reduce) KOKKOS_IMPL_ALGORITHM(transform_reduce)
KOKKOS_IMPL_ALGORITHM(min_element) KOKKOS_IMPL_ALGORITHM(max_element) KOKKOS_IMPL_ALGORITHM(minmax_element)
KOKKOS_IMPL_ALGORITHM(exclusive_scan) KOKKOS_IMPL_ALGORITHM(inclusive_scan)
KOKKOS_IMPL_ALGORITHM(transform_exclusive_scan) KOKKOS_IMPL_ALGORITHM(transform_inclusive_scan)
KOKKOS_IMPL_ALGORITHM(copy_if) KOKKOS_IMPL_ALGORITHM(remove_copy) KOKKOS_IMPL_ALGORITHM(remove_copy_if)
KOKKOS_IMPL_ALGORITHM(unique_copy) KOKKOS_IMPL_ALGORITHM(remove) KOKKOS_IMPL_ALGORITHM(remove_if)
KOKKOS_IMPL_ALGORITHM(unique)
KOKKOS_IMPL_ALGORITHM_AS(for_each_n, for_each_n, count) KOKKOS_IMPL_ALGORITHM_AS(fill_n, fill_n, count)
KOKKOS_IMPL_ALGORITHM_AS(generate_n, generate_n, count) KOKKOS_IMPL_ALGORITHM_AS(copy_n, copy, count)
KOKKOS_IMPL_ALGORITHM_AS(mismatch, mismatch, range) KOKKOS_IMPL_ALGORITHM_AS(search, search, range)
KOKKOS_IMPL_ALGORITHM_AS(find_end, find_end, range)
KOKKOS_IMPL_ALGORITHM_AS(find_first_of, find_first_of, range)
KOKKOS_IMPL_ALGORITHM_AS(lexicographical_compare, lexicographical_compare, range)
KOKKOS_IMPL_ALGORITHM_AS(copy_backward, copy_backward, end)
KOKKOS_IMPL_ALGORITHM_AS(move_backward, move_backward, end)
KOKKOS_IMPL_ALGORITHM_AS(rotate, rotate, middle) KOKKOS_IMPL_ALGORITHM_AS(rotate_copy, rotate_copy, middle)
// clang-format on
#undef KOKKOS_IMPL_ALGORITHM
#undef KOKKOS_IMPL_ALGORITHM_AS

}  // namespace Experimental
}  // namespace Kokkos
