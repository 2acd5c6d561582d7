// Parallel forms of the standard algorithms. Each takes an optional label, an execution space, and then the
// standard's arguments, in which a View may stand for a range or for the start of one.
#pragma once

#include <kokkos/Kokkos_Core.hpp>
#include <kokkos/detail/iterator.hpp>

namespace Kokkos {
namespace Impl {

/// A value that may be absent, so that an operation needs no identity.
template <class T>
struct Maybe {
  T value;
  bool exists;
};

/// Reduces or scans `term(i)` with `combine`. A scan gives `store(i, before, through)` its two partial
/// results.
template <class T, class Combine, class Term, class Store = int>
struct Fold {
  using value_type = Maybe<T>;

  Combine combine;
  Term term;
  Store store;

  void init(value_type& sum) const { sum = {}; }
  void join(value_type& sum, const value_type& later) const {
    if (later.exists)
      sum = {sum.exists ? static_cast<T>(combine(sum.value, later.value)) : later.value, true};
  }
  void operator()(std::int64_t i, value_type& sum) const { join(sum, {static_cast<T>(term(i)), true}); }
  void operator()(std::int64_t i, value_type& sum, bool is_final) const {
    const value_type before = sum;
    (*this)(i, sum);
    if (is_final) store(i, before, sum.value);
  }
};

/// The algorithms, on the range from `first` to `last`. Each has finished when it returns.
template <class Space, class In>
class Algorithms {
  using Index = std::int64_t;
  using Value = typename std::iterator_traits<In>::value_type;

public:
  Algorithms(const char* label, const Space& space, In first, In last)
      : label_(label), space_(space), first_(first), size_(last - first) {}

  template <class Function>
  void for_each(Function function) const {
    each([=, in = first_](Index i) { function(in[i]); });
  }
  template <class T>
  void fill(const T& value) const {
    fill_n(value);
  }
  template <class Generator>
  void generate(Generator generator) const {
    generate_n(generator);
  }
  template <class Function>
  In for_each_n(Function function) const {
    for_each(function);
    return first_ + size_;
  }
  template <class T>
  In fill_n(const T& value) const {
    return for_each_n([=](auto& x) { x = value; });
  }
  template <class Generator>
  In generate_n(Generator generator) const {
    return for_each_n([=](auto& x) { x = generator(); });
  }
  template <class Test, class T>
  void replace_if(Test test, const T& value) const {
    for_each([=](auto& x) {
      if (test(x)) x = value;
    });
  }
  template <class T>
  void replace(const T& old_value, const T& value) const {
    replace_if(is(old_value), value);
  }
  void reverse() const {
    over(size_ / 2).each([in = first_, last = size_ - 1](Index i) { kokkos_swap(in[i], in[last - i]); });
  }

  template <class Out, class Function>
  Out transform(Out out, Function function) const {
    each([=, in = first_](Index i) { out[i] = function(in[i]); });
    return out + size_;
  }
  template <class Other, class Out, class Function>
  Out transform(Other other, Out out, Function function) const {
    each([=, in = first_](Index i) { out[i] = function(in[i], other[i]); });
    return out + size_;
  }
  template <class Out>
  Out copy(Out out) const {
    return transform(out, [](const Value& x) { return x; });
  }
  template <class Out>
  Out reverse_copy(Out out) const {
    each([out, in = first_, last = size_ - 1](Index i) { out[i] = in[last - i]; });
    return out + size_;
  }
  template <class Other>
  Other swap_ranges(Other other) const {
    each([other, in = first_](Index i) { kokkos_swap(in[i], other[i]); });
    return other + size_;
  }
  template <class Out, class Subtract = std::minus<>>
  Out adjacent_difference(Out out, Subtract subtract = {}) const {
    each([=, in = first_](Index i) { out[i] = i == 0 ? in[i] : subtract(in[i], in[i - 1]); });
    return out + size_;
  }

  template <class Test>
  In find_if(Test test) const {
    return first_where([=, in = first_](Index i) { return test(in[i]); });
  }
  template <class Test>
  In find_if_not(Test test) const {
    return find_if(opposite(test));
  }
  template <class T>
  In find(const T& value) const {
    return find_if(is(value));
  }
  template <class Test>
  bool any_of(Test test) const {
    return find_if(test) != first_ + size_;
  }
  template <class Test>
  bool none_of(Test test) const {
    return !any_of(test);
  }
  template <class Test>
  bool all_of(Test test) const {
    return none_of(opposite(test));
  }
  template <class Equal = std::equal_to<>>
  In adjacent_find(Equal equal = {}) const {
    return first_where(
        [=, in = first_, size = size_](Index i) { return i + 1 < size && equal(in[i], in[i + 1]); });
  }
  template <class Less = std::less<>>
  In is_sorted_until(Less less = {}) const {
    return first_where([=, in = first_](Index i) { return i > 0 && less(in[i], in[i - 1]); });
  }
  template <class Less = std::less<>>
  bool is_sorted(Less less = {}) const {
    return is_sorted_until(less) == first_ + size_;
  }
  template <class Other, class Equal = std::equal_to<>>
  bool equal(Other other, Equal equal = {}) const {
    return first_where([=, in = first_](Index i) { return !equal(in[i], other[i]); }) == first_ + size_;
  }
  template <class Other, class Equal = std::equal_to<>>
  bool equal(Other other, Other other_last, Equal same = {}) const {
    return other_last - other == size_ && equal(other, same);
  }

  template <class Test>
  std::ptrdiff_t count_if(Test test) const {
    return transform_reduce(std::ptrdiff_t{0}, std::plus<>(),
                            [=](const Value& x) { return test(x) ? 1 : 0; });
  }
  template <class T>
  std::ptrdiff_t count(const T& value) const {
    return count_if(is(value));
  }
  template <class T = Value, class Combine = std::plus<>>
  T reduce(T initial = T(), Combine combine = {}) const {
    return fold(initial, combine, element());
  }
  template <class T, class Combine, class Function, when<std::is_invocable_v<Combine, T, T>> = 0>
  T transform_reduce(T initial, Combine combine, Function function) const {
    return fold(initial, combine, [=, in = first_](Index i) { return function(in[i]); });
  }
  template <class Other, class T, class Combine = std::plus<>, class Function = std::multiplies<>,
            class = typename std::iterator_traits<Other>::value_type>
  T transform_reduce(Other other, T initial, Combine combine = {}, Function function = {}) const {
    return fold(initial, combine, [=, in = first_](Index i) { return function(in[i], other[i]); });
  }

  template <class Less = std::less<>>
  In min_element(Less less = {}) const {
    const auto better = [=, in = first_](Index a, Index b) {
      return less(in[std::max(a, b)], in[std::min(a, b)]) ? std::max(a, b) : std::min(a, b);
    };
    return first_ + partial<Index>(better, [](Index i) { return i; }).value;
  }
  template <class Less = std::less<>>
  In max_element(Less less = {}) const {
    return min_element([=](const Value& a, const Value& b) { return less(b, a); });
  }

  template <class Out, class T, class Combine = std::plus<>>
  Out exclusive_scan(Out out, T initial, Combine combine = {}) const {
    scan<T>(combine, element(), [=](Index i, const Maybe<T>& before, const T&) {
      out[i] = before.exists ? combine(initial, before.value) : initial;
    });
    return out + size_;
  }
  template <class Out, class Combine = std::plus<>, class... Initial>
  Out inclusive_scan(Out out, Combine combine = {}, Initial... initial) const {
    using T = std::common_type_t<Value, Initial...>;
    scan<T>(combine, element(), [=](Index i, const Maybe<T>&, T through) {
      ((through = combine(initial, through)), ...);
      out[i] = through;
    });
    return out + size_;
  }

  template <class Out, class Test>
  Out copy_if(Out out, Test test) const {
    return copy_where(out, [=, in = first_](Index i) { return test(in[i]); });
  }
  template <class Out, class Test>
  Out remove_copy_if(Out out, Test test) const {
    return copy_if(out, opposite(test));
  }
  template <class Out, class Equal = std::equal_to<>>
  Out unique_copy(Out out, Equal equal = {}) const {
    return copy_where(out, [=, in = first_](Index i) { return i == 0 || !equal(in[i - 1], in[i]); });
  }
  template <class Test>
  In remove_if(Test test) const {
    return from_copy([&](const auto& copied) { return copied.remove_copy_if(first_, test); });
  }
  template <class T>
  In remove(const T& value) const {
    return remove_if(is(value));
  }
  template <class Equal = std::equal_to<>>
  In unique(Equal equal = {}) const {
    return from_copy([&](const auto& copied) { return copied.unique_copy(first_, equal); });
  }

private:
  template <class T>
  static auto is(const T& value) {
    return [=](const Value& x) { return x == value; };
  }
  template <class Test>
  static auto opposite(Test test) {
    return [=](const Value& x) { return !test(x); };
  }
  auto element() const {
    return [in = first_](Index i) { return in[i]; };
  }

  RangePolicy<Space> range() const { return {space_, 0, size_}; }
  Algorithms over(Index count) const { return {label_, space_, first_, first_ + count}; }

  template <class Body>
  void each(const Body& body) const {
    parallel_for(label_, range(), body);
    space_.fence(std::string(label_) + ": fence after operation");
  }

  template <class T, class Combine, class Term>
  Maybe<T> partial(Combine combine, Term term) const {
    Maybe<T> result;
    parallel_reduce(label_, range(), Fold<T, Combine, Term>{combine, term, 0}, result);
    return result;
  }
  template <class T, class Combine, class Term>
  T fold(T initial, Combine combine, Term term) const {
    const Maybe<T> result = partial<T>(combine, term);
    return result.exists ? combine(initial, result.value) : initial;
  }
  template <class T, class Combine, class Term, class Store>
  Maybe<T> scan(Combine combine, Term term, Store store) const {
    Maybe<T> total;
    parallel_scan(label_, range(), Fold<T, Combine, Term, Store>{combine, term, store}, total);
    return total;
  }

  template <class Test>
  In first_where(Test test) const {
    const auto lower = [](Index a, Index b) { return std::min(a, b); };
    return first_ + fold(size_, lower, [=, size = size_](Index i) { return test(i) ? i : size; });
  }
  template <class Out, class Test>
  Out copy_where(Out out, Test test) const {
    return out + scan<Index>(
                     std::plus<>(), [=](Index i) { return test(i) ? 1 : 0; },
                     [out, in = first_](Index i, const Maybe<Index>& before, Index through) {
                       if (through != before.value) out[through - 1] = in[i];
                     })
                     .value;
  }
  template <class Use>
  In from_copy(const Use& use) const {
    const View<Value*, Space> spare(view_alloc(space_, WithoutInitializing, label_), size_);
    return use(Algorithms<Space, Value*>(label_, space_, spare.data(), copy(spare.data())));
  }

  const char* label_;
  Space space_;
  In first_;
  Index size_;
};

template <class Argument>
auto as_iterator(const Argument& argument) {
  if constexpr (is_view_v<Argument>)
    return Experimental::begin(argument);
  else
    return argument;
}

/// Finds the range among the arguments: a View, two iterators, or if `Counted` a start and a count.
template <bool Counted, class Run, class Space, class First, class Second, class... Rest>
auto run_algorithm(const Run& run, const char* label, const Space& space, const First& first,
                   const Second& second, const Rest&... rest) {
  const auto start = as_iterator(first);
  if constexpr (Counted)
    return run(Algorithms(label, space, start, start + std::max<std::ptrdiff_t>(second, 0)),
               as_iterator(rest)...);
  else if constexpr (is_view_v<First>)
    return run(Algorithms(label, space, start, start + first.extent(0)), as_iterator(second),
               as_iterator(rest)...);
  else
    return run(Algorithms(label, space, first, second), as_iterator(rest)...);
}
template <bool Counted, class Run, class Space, class V>
auto run_algorithm(const Run& run, const char* label, const Space& space, const V& view) {
  return run(Algorithms(label, space, Experimental::begin(view), Experimental::end(view)));
}

}  // namespace Impl

namespace Experimental {

#define KOKKOS_IMPL_ALGORITHM_AS(name, member, counted)                                            \
  template <class Space, class... Arguments, Impl::when_execution_space<Space> = 0>                \
  auto name(Impl::Label label, const Space& space, const Arguments&... arguments) {                \
    const auto run = [](const auto& range, const auto&... rest) { return range.member(rest...); }; \
    return Impl::run_algorithm<counted>(run, label.text, space, arguments...);                     \
  }                                                                                                \
  template <class Space, class... Arguments, Impl::when_execution_space<Space> = 0>                \
  auto name(const Space& space, const Arguments&... arguments) {                                   \
    return Experimental::name("Kokkos::" #name, space, arguments...);                              \
  }
#define KOKKOS_IMPL_ALGORITHM(name) KOKKOS_IMPL_ALGORITHM_AS(name, name, false)

// clang-format off
KOKKOS_IMPL_ALGORITHM(for_each) KOKKOS_IMPL_ALGORITHM(fill) KOKKOS_IMPL_ALGORITHM(generate)
KOKKOS_IMPL_ALGORITHM(replace) KOKKOS_IMPL_ALGORITHM(replace_if) KOKKOS_IMPL_ALGORITHM(reverse)
KOKKOS_IMPL_ALGORITHM(transform) KOKKOS_IMPL_ALGORITHM(copy) KOKKOS_IMPL_ALGORITHM(reverse_copy)
KOKKOS_IMPL_ALGORITHM(swap_ranges) KOKKOS_IMPL_ALGORITHM(adjacent_difference) KOKKOS_IMPL_ALGORITHM(find)
KOKKOS_IMPL_ALGORITHM(find_if) KOKKOS_IMPL_ALGORITHM(find_if_not) KOKKOS_IMPL_ALGORITHM(any_of)
KOKKOS_IMPL_ALGORITHM(none_of) KOKKOS_IMPL_ALGORITHM(all_of) KOKKOS_IMPL_ALGORITHM(adjacent_find)
KOKKOS_IMPL_ALGORITHM(is_sorted) KOKKOS_IMPL_ALGORITHM(is_sorted_until) KOKKOS_IMPL_ALGORITHM(equal)
KOKKOS_IMPL_ALGORITHM(count) KOKKOS_IMPL_ALGORITHM(count_if) KOKKOS_IMPL_ALGORITHM(reduce)
KOKKOS_IMPL_ALGORITHM(transform_reduce) KOKKOS_IMPL_ALGORITHM(min_element) KOKKOS_IMPL_ALGORITHM(max_element)
KOKKOS_IMPL_ALGORITHM(exclusive_scan) KOKKOS_IMPL_ALGORITHM(inclusive_scan) KOKKOS_IMPL_ALGORITHM(copy_if)
KOKKOS_IMPL_ALGORITHM(remove_copy_if) KOKKOS_IMPL_ALGORITHM(unique_copy) KOKKOS_IMPL_ALGORITHM(remove)
KOKKOS_IMPL_ALGORITHM(remove_if) KOKKOS_IMPL_ALGORITHM(unique)
KOKKOS_IMPL_ALGORITHM_AS(for_each_n, for_each_n, true) KOKKOS_IMPL_ALGORITHM_AS(fill_n, fill_n, true)
KOKKOS_IMPL_ALGORITHM_AS(generate_n, generate_n, true) KOKKOS_IMPL_ALGORITHM_AS(copy_n, copy, true)
// clang-format on
#undef KOKKOS_IMPL_ALGORITHM
#undef KOKKOS_IMPL_ALGORITHM_AS

}  // namespace Experimental
}  // namespace Kokkos
