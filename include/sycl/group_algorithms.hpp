// Votes, reductions and scans: over a value from each work-item, or jointly over a range in memory.
#pragma once

#include <sycl/functional.hpp>
#include <sycl/group_functions.hpp>

#include <cstddef>
#include <iterator>

namespace sycl {
namespace detail {

/// Undoes the promotions of a transparent operation, as when plus<> adds two chars.
template <typename T, typename Op>
struct closed_operation {
  Op& op;

  T operator()(const T& x, const T& y) const { return static_cast<T>(op(x, y)); }
};

template <typename T, typename Op>
constexpr T required_identity() {
  static_assert(has_known_identity_v<Op, T>,
                "This operation has no known identity for this type: pass an initial value.");
  return known_identity_v<Op, T>;
}

template <typename Ptr>
using pointee = std::remove_cv_t<typename std::iterator_traits<Ptr>::value_type>;

/// The range must not be empty.
template <typename Group, typename T, typename Ptr, typename Op>
T reduce_range(Group g, Ptr first, std::size_t count, Op& op) {
  const auto all = detail::collectives_of(g);
  const closed_operation<T, Op> combine{op};
  const std::size_t rank = all.rank();
  all.barrier();
  T sum = static_cast<T>(first[rank < count ? rank : 0]);
  std::size_t base = all.size();
  for (; base + all.size() <= count; base += all.size())
    sum = combine(sum, static_cast<T>(first[base + rank]));
  if (base + rank < count) sum = combine(sum, static_cast<T>(first[base + rank]));
  return all.reduce(sum, combine, static_cast<unsigned>(spoke::at_most<std::size_t>(count, all.size())));
}

/// An inclusive scan with no initial value has no `carry` to start with. The caller has passed a barrier.
template <typename Group, bool Inclusive, typename InPtr, typename OutPtr, typename T, typename Op>
OutPtr scan_range(Group g, InPtr first, InPtr last, OutPtr result, T carry, bool has_carry, Op& op) {
  const auto all = detail::collectives_of(g);
  const closed_operation<T, Op> combine{op};
  const std::size_t count = last - first;
  for (std::size_t base = 0; base < count; base += all.size()) {
    const std::size_t i = base + all.rank();
    const auto scanned = all.scan(i < count ? static_cast<T>(first[i]) : carry, combine);
    T prefix = Inclusive ? scanned.inclusive : scanned.exclusive;
    if (!Inclusive && all.rank() == 0)
      prefix = carry;
    else if (has_carry)
      prefix = combine(carry, prefix);
    if (i < count) result[i] = prefix;
    carry = has_carry ? combine(carry, scanned.total) : scanned.total;
    has_carry = true;
  }
  all.barrier();
  return result + count;
}

}  // namespace detail

template <typename Group, detail::when_group<Group> = 0>
bool any_of_group(Group g, bool pred) {
  return detail::collectives_of(g).any(pred);
}
template <typename Group, detail::when_group<Group> = 0>
bool all_of_group(Group g, bool pred) {
  return !sycl::any_of_group(g, !pred);
}
template <typename Group, detail::when_group<Group> = 0>
bool none_of_group(Group g, bool pred) {
  return !sycl::any_of_group(g, pred);
}

template <typename Group, typename T, typename Predicate, detail::when_group<Group> = 0>
bool any_of_group(Group g, T x, Predicate pred) {
  return sycl::any_of_group(g, pred(x));
}
template <typename Group, typename T, typename Predicate, detail::when_group<Group> = 0>
bool all_of_group(Group g, T x, Predicate pred) {
  return sycl::all_of_group(g, pred(x));
}
template <typename Group, typename T, typename Predicate, detail::when_group<Group> = 0>
bool none_of_group(Group g, T x, Predicate pred) {
  return sycl::none_of_group(g, pred(x));
}

template <typename Group, typename Ptr, typename Predicate, detail::when_group<Group> = 0>
bool joint_any_of(Group g, Ptr first, Ptr last, Predicate pred) {
  const auto all = detail::collectives_of(g);
  const std::size_t count = last - first;
  bool found = false;
  all.barrier();
  for (std::size_t base = 0; base < count; base += all.size())
    if (base + all.rank() < count && pred(first[base + all.rank()])) found = true;
  return sycl::any_of_group(g, found);
}
template <typename Group, typename Ptr, typename Predicate, detail::when_group<Group> = 0>
bool joint_all_of(Group g, Ptr first, Ptr last, Predicate pred) {
  return !sycl::joint_any_of(g, first, last, [&](auto& x) { return !pred(x); });
}
template <typename Group, typename Ptr, typename Predicate, detail::when_group<Group> = 0>
bool joint_none_of(Group g, Ptr first, Ptr last, Predicate pred) {
  return !sycl::joint_any_of(g, first, last, pred);
}

template <typename Group, typename T, typename Op, detail::when_group<Group> = 0>
T reduce_over_group(Group g, T x, Op op) {
  return detail::collectives_of(g).reduce(x, detail::closed_operation<T, Op>{op});
}
template <typename Group, typename V, typename T, typename Op, detail::when_group<Group> = 0>
T reduce_over_group(Group g, V x, T init, Op op) {
  return static_cast<T>(op(init, sycl::reduce_over_group(g, static_cast<T>(x), op)));
}

template <typename Group, typename Ptr, typename Op, detail::when_group<Group> = 0>
detail::pointee<Ptr> joint_reduce(Group g, Ptr first, Ptr last, Op op) {
  using T = detail::pointee<Ptr>;
  if constexpr (has_known_identity_v<Op, T>)
    if (first == last) return known_identity_v<Op, T>;
  return detail::reduce_range<Group, T>(g, first, last - first, op);
}
template <typename Group, typename Ptr, typename T, typename Op, detail::when_group<Group> = 0>
T joint_reduce(Group g, Ptr first, Ptr last, T init, Op op) {
  if (first == last) return init;
  return static_cast<T>(op(init, detail::reduce_range<Group, T>(g, first, last - first, op)));
}

template <typename Group, typename T, typename Op, detail::when_group<Group> = 0>
T inclusive_scan_over_group(Group g, T x, Op op) {
  return detail::collectives_of(g).scan(x, detail::closed_operation<T, Op>{op}).inclusive;
}
template <typename Group, typename V, typename Op, typename T, detail::when_group<Group> = 0>
T inclusive_scan_over_group(Group g, V x, Op op, T init) {
  return static_cast<T>(op(init, sycl::inclusive_scan_over_group(g, static_cast<T>(x), op)));
}

template <typename Group, typename V, typename T, typename Op, detail::when_group<Group> = 0>
T exclusive_scan_over_group(Group g, V x, T init, Op op) {
  const auto all = detail::collectives_of(g);
  const detail::closed_operation<T, Op> combine{op};
  const T before = all.scan(static_cast<T>(x), combine).exclusive;
  return all.rank() == 0 ? init : combine(init, before);
}
template <typename Group, typename T, typename Op, detail::when_group<Group> = 0>
T exclusive_scan_over_group(Group g, T x, Op op) {
  return sycl::exclusive_scan_over_group(g, x, detail::required_identity<T, Op>(), op);
}

template <typename Group, typename InPtr, typename OutPtr, typename Op, detail::when_group<Group> = 0>
OutPtr joint_inclusive_scan(Group g, InPtr first, InPtr last, OutPtr result, Op op) {
  detail::collectives_of(g).barrier();
  if (first == last) return result;
  return detail::scan_range<Group, true>(g, first, last, result, static_cast<detail::pointee<OutPtr>>(*first),
                                         false, op);
}
template <typename Group, typename InPtr, typename OutPtr, typename Op, typename T,
          detail::when_group<Group> = 0>
OutPtr joint_inclusive_scan(Group g, InPtr first, InPtr last, OutPtr result, Op op, T init) {
  detail::collectives_of(g).barrier();
  return detail::scan_range<Group, true>(g, first, last, result, init, true, op);
}

template <typename Group, typename InPtr, typename OutPtr, typename T, typename Op,
          detail::when_group<Group> = 0>
OutPtr joint_exclusive_scan(Group g, InPtr first, InPtr last, OutPtr result, T init, Op op) {
  detail::collectives_of(g).barrier();
  return detail::scan_range<Group, false>(g, first, last, result, init, true, op);
}
template <typename Group, typename InPtr, typename OutPtr, typename Op, detail::when_group<Group> = 0>
OutPtr joint_exclusive_scan(Group g, InPtr first, InPtr last, OutPtr result, Op op) {
  return sycl::joint_exclusive_scan(g, first, last, result,
                                    detail::required_identity<detail::pointee<OutPtr>, Op>(), op);
}

}  // namespace sycl
