// The standard algorithms, each written once for execution spaces and teams.
#pragma once

#include <kokkos/detail/algorithm_runners.hpp>

#include <functional>
#include <iterator>

namespace Kokkos::Impl {

/// The algorithms, on the range from `first` to `last`.
template <class Runner, class In>
class Algorithms {
  using Index = std::int64_t;
  using Value = typename std::iterator_traits<In>::value_type;

public:
  Algorithms(const Runner& runner, In first, In last) : runner_(runner), first_(first), size_(last - first) {}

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
  Out move(Out out) const {
    each([out, in = first_](Index i) { out[i] = std::move(in[i]); });
    return out + size_;
  }
  template <class Out>
  Out copy_backward(Out end) const {
    return copy(end - size_) - size_;
  }
  template <class Out>
  Out move_backward(Out end) const {
    return move(end - size_) - size_;
  }
  template <class Out, class Test, class T>
  Out replace_copy_if(Out out, Test test, const T& value) const {
    each([=, in = first_](Index i) {
      if (test(in[i]))
        out[i] = value;
      else
        out[i] = in[i];
    });
    return out + size_;
  }
  template <class Out, class T>
  Out replace_copy(Out out, const T& old_value, const T& value) const {
    return replace_copy_if(out, is(old_value), value);
  }
  template <class Middle, class Out>
  Out rotate_copy(Middle middle, Out out) const {
    each([out, in = first_, size = size_, by = position_of(middle)](Index i) {
      out[i] = in[i + by < size ? i + by : i + by - size];
    });
    return out + size_;
  }
  /// Three reversals need no spare memory.
  template <class Middle>
  In rotate(Middle middle) const {
    const Index by = position_of(middle);
    over(by).reverse();
    Algorithms(runner_, first_ + by, first_ + size_).reverse();
    reverse();
    return first_ + (size_ - by);
  }
  In shift_left(Index by) const {
    if (by <= 0 || by >= size_) return by <= 0 ? first_ + size_ : first_;
    return Algorithms(runner_, first_ + by, first_ + size_).move_over_itself(first_);
  }
  In shift_right(Index by) const {
    if (by <= 0 || by >= size_) return by <= 0 ? first_ : first_ + size_;
    over(size_ - by).move_over_itself(first_ + by);
    return first_ + by;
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
  template <class Other, class Equal = std::equal_to<>>
  pair<In, Other> mismatch(Other other, Other other_last, Equal equal = {}) const {
    const In found = over(std::min<Index>(size_, other_last - other)).first_where([=, in = first_](Index i) {
      return !equal(in[i], other[i]);
    });
    return {found, other + (found - first_)};
  }
  template <class Other, class Less = std::less<>>
  bool lexicographical_compare(Other other, Other other_last, Less less = {}) const {
    const pair<In, Other> found =
        mismatch(other, other_last, [=](const auto& a, const auto& b) { return !less(a, b) && !less(b, a); });
    if (found.second == other_last) return false;
    return found.first == first_ + size_ ||
           Algorithms(runner_, found.first, found.first + 1).any_of([=](const Value& x) {
             return less(x, *found.second);
           });
  }
  template <class Other, class Equal = std::equal_to<>>
  In search(Other other, Other other_last, Equal equal = {}) const {
    return first_where(
        matches(other_last - other, [=](const Value& x, Index k) { return equal(x, other[k]); }));
  }
  template <class T, class Equal = std::equal_to<>>
  In search_n(Index count, const T& value, Equal equal = {}) const {
    return first_where(matches(count, [=](const Value& x, Index) { return equal(x, value); }));
  }
  template <class Other, class Equal = std::equal_to<>>
  In find_end(Other other, Other other_last, Equal equal = {}) const {
    const auto test =
        matches(other_last - other, [=](const Value& x, Index k) { return equal(x, other[k]); });
    const Index found = fold(
        Index{-1}, [](Index a, Index b) { return std::max(a, b); },
        [=](Index i) { return test(i) ? i : -1; });
    return first_ + (found < 0 || other == other_last ? size_ : found);
  }
  template <class Other, class Equal = std::equal_to<>>
  In find_first_of(Other other, Other other_last, Equal equal = {}) const {
    return find_if([=, count = other_last - other](const Value& x) {
      for (Index k = 0; k < count; ++k)
        if (equal(x, other[k])) return true;
      return false;
    });
  }
  template <class Test>
  In partition_point(Test test) const {
    return find_if_not(test);
  }
  template <class Test>
  bool is_partitioned(Test test) const {
    return first_where([=, in = first_](Index i) { return i > 0 && !test(in[i - 1]) && test(in[i]); }) ==
           first_ + size_;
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
  /// The first of the least, and the last of the greatest.
  template <class Less = std::less<>>
  pair<In, In> minmax_element(Less less = {}) const {
    return {min_element(less), min_element([=](const Value& a, const Value& b) { return !less(a, b); })};
  }

  template <class Out, class T, class Combine, class Function>
  Out transform_exclusive_scan(Out out, T initial, Combine combine, Function function) const {
    scan<T>(
        combine, [=, in = first_](Index i) { return function(in[i]); },
        [=](Index i, const Maybe<T>& before, const T&) {
          out[i] = before.exists ? static_cast<T>(combine(initial, before.value)) : initial;
        });
    return out + size_;
  }
  template <class Out, class Combine, class Function, class... Initial>
  Out transform_inclusive_scan(Out out, Combine combine, Function function, Initial... initial) const {
    using T = std::tuple_element_t<
        0, std::tuple<Initial..., std::decay_t<std::invoke_result_t<Function, const Value&>>>>;
    scan<T>(
        combine, [=, in = first_](Index i) { return function(in[i]); },
        [=](Index i, const Maybe<T>&, T through) {
          ((through = combine(initial, through)), ...);
          out[i] = through;
        });
    return out + size_;
  }
  template <class Out, class T, class Combine = std::plus<>>
  Out exclusive_scan(Out out, T initial, Combine combine = {}) const {
    return transform_exclusive_scan(out, initial, combine, [](const Value& x) { return x; });
  }
  template <class Out, class Combine = std::plus<>, class... Initial>
  Out inclusive_scan(Out out, Combine combine = {}, Initial... initial) const {
    return transform_inclusive_scan(
        out, combine, [](const Value& x) { return x; }, std::common_type_t<Value, Initial>(initial)...);
  }

  template <class Out, class Test>
  Out copy_if(Out out, Test test) const {
    return copy_where(out, [=, in = first_](Index i) { return test(in[i]); });
  }
  template <class Out, class Test>
  Out remove_copy_if(Out out, Test test) const {
    return copy_if(out, opposite(test));
  }
  template <class Out, class T>
  Out remove_copy(Out out, const T& value) const {
    return remove_copy_if(out, is(value));
  }
  template <class Out, class OtherOut, class Test>
  pair<Out, OtherOut> partition_copy(Out passed, OtherOut failed, Test test) const {
    return {copy_if(passed, test), remove_copy_if(failed, test)};
  }
  template <class Out, class Equal = std::equal_to<>>
  Out unique_copy(Out out, Equal equal = {}) const {
    return copy_where(out, [=, in = first_](Index i) { return i == 0 || !equal(in[i - 1], in[i]); });
  }
  template <class Test>
  In remove_if(Test test) const {
    if constexpr (Runner::is_team)
      return first_ + runner_.alone([&] { return std::remove_if(first_, first_ + size_, test) - first_; });
    else
      return from_copy([&](const auto& copied) { return copied.remove_copy_if(first_, test); });
  }
  template <class T>
  In remove(const T& value) const {
    return remove_if(is(value));
  }
  template <class Equal = std::equal_to<>>
  In unique(Equal equal = {}) const {
    if constexpr (Runner::is_team)
      return first_ + runner_.alone([&] { return std::unique(first_, first_ + size_, equal) - first_; });
    else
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

  /// Whether each of `length` elements from an index on passes `test(element, position)`.
  template <class Test>
  auto matches(Index length, Test test) const {
    return [=, in = first_, size = size_](Index i) {
      if (length > size - i) return false;
      for (Index k = 0; k < length; ++k)
        if (!test(in[i + k], k)) return false;
      return true;
    };
  }
  template <class Place>
  Index position_of(Place place) const {
    if constexpr (std::is_integral_v<Place>)
      return place;
    else
      return place - first_;
  }

  Algorithms over(Index count) const { return {runner_, first_, first_ + count}; }

  template <class Body>
  void each(const Body& body) const {
    runner_.each(size_, body);
  }
  template <class T, class Combine, class Term>
  Maybe<T> partial(Combine combine, Term term) const {
    return runner_.template reduce<T>(size_, combine, term);
  }
  template <class T, class Combine, class Term>
  T fold(T initial, Combine combine, Term term) const {
    const Maybe<T> result = partial<T>(combine, term);
    return result.exists ? static_cast<T>(combine(initial, result.value)) : initial;
  }
  template <class T, class Combine, class Term, class Store>
  Maybe<T> scan(Combine combine, Term term, Store store) const {
    return runner_.template scan<T>(size_, combine, term, store);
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
  In move_over_itself(In out) const {
    if constexpr (Runner::is_team) {
      runner_.alone([&] {
        out < first_ ? std::move(first_, first_ + size_, out)
                     : std::move_backward(first_, first_ + size_, out + size_);
        return 0;
      });
      return out + size_;
    } else {
      return from_copy([&](const auto& copied) { return copied.move(out); });
    }
  }
  template <class Use>
  In from_copy(const Use& use) const {
    const View<Value*, decltype(runner_.space)> spare(
        view_alloc(runner_.space, WithoutInitializing, runner_.label), size_);
    return use(Algorithms<Runner, Value*>(runner_, spare.data(), copy(spare.data())));
  }

  Runner runner_;
  In first_;
  Index size_;
};

}  // namespace Kokkos::Impl
