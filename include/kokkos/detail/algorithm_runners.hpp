// Where a standard algorithm runs: on an execution space, or in a team. Both have the same members, and each
// has finished when it returns.
#pragma once

#include <kokkos/Kokkos_Core.hpp>

namespace Kokkos::Impl {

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

template <class Space>
struct SpaceRunner {
  static constexpr bool is_team = false;

  const char* label;
  Space space;

  template <class Body>
  void each(std::int64_t count, const Body& body) const {
    Kokkos::parallel_for(label, RangePolicy<Space>(space, 0, count), body);
    space.fence(std::string(label) + ": fence after operation");
  }
  template <class T, class Combine, class Term>
  Maybe<T> reduce(std::int64_t count, Combine combine, Term term) const {
    Maybe<T> result;
    Kokkos::parallel_reduce(label, RangePolicy<Space>(space, 0, count),
                            Fold<T, Combine, Term>{combine, term, 0}, result);
    return result;
  }
  template <class T, class Combine, class Term, class Store>
  Maybe<T> scan(std::int64_t count, Combine combine, Term term, Store store) const {
    Maybe<T> total;
    Kokkos::parallel_scan(label, RangePolicy<Space>(space, 0, count),
                          Fold<T, Combine, Term, Store>{combine, term, store}, total);
    return total;
  }
};

template <class Member>
struct TeamRunner {
  static constexpr bool is_team = true;

  const Member& team;

  template <class Body>
  void each(std::int64_t count, const Body& body) const {
    Kokkos::parallel_for(TeamVectorRange(team, count), body);
    team.team_barrier();
  }
  template <class T, class Combine, class Term>
  Maybe<T> reduce(std::int64_t count, Combine combine, Term term) const {
    Maybe<T> result;
    Kokkos::parallel_reduce(TeamVectorRange(team, count), Fold<T, Combine, Term>{combine, term, 0}, result);
    team.team_barrier();
    return result;
  }
  /// One lane of each thread takes part, since the result may replace the input.
  template <class T, class Combine, class Term, class Store>
  Maybe<T> scan(std::int64_t count, Combine combine, Term term, Store store) const {
    const Fold<T, Combine, Term> fold{combine, term, 0};
    const auto join = [&](Maybe<T> sum, const Maybe<T>& later) { return fold.join(sum, later), sum; };
    Maybe<T> carry{};
    for (std::int64_t first = 0; first < count; first += team.team_size()) {
      const std::int64_t i = first + team.team_rank();
      const bool takes_part = i < count && team.impl_lane() == 0;
      Maybe<T> own{};
      if (takes_part) fold(i, own);
      const auto sums = team.template impl_scan<Sharers::threads>(own, Maybe<T>{}, join);
      const Maybe<T> before = join(carry, sums.exclusive);
      if (takes_part) store(i, before, join(before, own).value);
      carry = join(carry, sums.total);
    }
    team.team_barrier();
    return carry;
  }

  /// For what needs either an order or spare memory.
  template <class Body>
  std::int64_t alone(const Body& body) const {
    std::int64_t result = 0;
    Kokkos::single(PerTeam(team), [&](std::int64_t& own) { own = body(); }, result);
    team.team_barrier();
    return result;
  }
};

}  // namespace Kokkos::Impl
