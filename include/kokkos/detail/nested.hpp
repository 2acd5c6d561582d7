// The patterns that a team's threads and lanes run inside a kernel.
#pragma once

#include <kokkos/detail/policies.hpp>
#include <kokkos/detail/targets.hpp>
#include <kokkos/detail/team_member.hpp>

namespace Kokkos {
namespace Impl {

template <Sharers Who, class Index, class Member>
struct NestedRange {
  using index_type = Index;
  static constexpr Sharers sharers = Who;

  const Member& member;
  Index start;
  Index end;

  template <class Visit>
  void for_each(const Visit& visit) const {
    member.template impl_for_each<Who>(start, end, visit);
  }
};

template <Sharers Who, class Pattern, class Member>
class NestedMDRange {
public:
  static constexpr Sharers sharers = Who;

  template <class... Extents>
  NestedMDRange(const Member& team, Extents... extents) : member(team) {
    static_assert(sizeof...(Extents) == Pattern::rank,
                  "A nested MD range takes one extent for each dimension.");
    const std::int64_t origin[Pattern::rank] = {};
    const std::int64_t end[] = {static_cast<std::int64_t>(extents)...};
    box_ = decltype(box_)::between(origin, end);
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    if (member.template impl_count<Who>() == 1) return box_.visit_rows(0, box_.size(), visit);
    // A team's share of a problem is small, and narrow divisions are several times quicker.
    const auto width = static_cast<unsigned>(box_.extent[0]);
    const auto height = static_cast<unsigned>(box_.extent[1]);
    member.template impl_for_each<Who>(0U, static_cast<unsigned>(box_.size()), [&](unsigned i) {
      box_.visit_at(i % width, Pattern::rank == 2 ? i / width : i / width % height, i / width / height,
                    visit);
    });
  }

  const Member& member;

private:
  Box<Pattern::rank, resolve<typename Member::execution_space>(Pattern::outer_direction), int> box_;
};

template <class Range>
using SharersOf = decltype(Range::sharers);
template <class Range>
using when_nested = when<is_detected_v<SharersOf, Range>>;

template <Sharers Who, class Member>
struct Single {
  const Member& team_member;

  bool is_mine() const { return team_member.template impl_rank<Who>() == 0; }
};

// Programs that wrap the nested ranges name their types.
template <class Index, class Member>
using TeamThreadRangeBoundariesStruct = NestedRange<Sharers::threads, Index, Member>;
template <class Index, class Member>
using ThreadVectorRangeBoundariesStruct = NestedRange<Sharers::lanes, Index, Member>;
template <class Index, class Member>
using TeamVectorRangeBoundariesStruct = NestedRange<Sharers::all, Index, Member>;

/// An enumerator or a narrow integer counts as what it is promoted to.
template <class... Bounds>
using NestedIndex = std::common_type_t<decltype(+std::declval<Bounds>())...>;

}  // namespace Impl

#define KOKKOS_IMPL_NESTED_RANGES(Range, MDRange, who)                              \
  template <class Member, class Begin, class End>                                   \
  auto Range(const Member& member, const Begin& begin, const End& end) {            \
    using Index = Impl::NestedIndex<Begin, End>;                                    \
    return Impl::NestedRange<who, Index, Member>{member, static_cast<Index>(begin), \
                                                 static_cast<Index>(end)};          \
  }                                                                                 \
  template <class Member, class Count>                                              \
  auto Range(const Member& member, const Count& count) {                            \
    return Kokkos::Range(member, Count(), count);                                   \
  }                                                                                 \
  template <class Pattern, class Member>                                            \
  struct MDRange : Impl::NestedMDRange<who, Pattern, Member> {                      \
    using Impl::NestedMDRange<who, Pattern, Member>::NestedMDRange;                 \
  };                                                                                \
  template <class Member, class... Extents>                                         \
  MDRange(const Member&, Extents...) -> MDRange<Rank<sizeof...(Extents)>, Member>;

KOKKOS_IMPL_NESTED_RANGES(TeamThreadRange, TeamThreadMDRange, Impl::Sharers::threads)
KOKKOS_IMPL_NESTED_RANGES(ThreadVectorRange, ThreadVectorMDRange, Impl::Sharers::lanes)
KOKKOS_IMPL_NESTED_RANGES(TeamVectorRange, TeamVectorMDRange, Impl::Sharers::all)
#undef KOKKOS_IMPL_NESTED_RANGES

template <class Range, class Functor, Impl::when_nested<Range> = 0>
void parallel_for(const Range& range, const Functor& functor) {
  range.for_each(functor);
  if constexpr (Range::sharers == Impl::Sharers::lanes) range.member.impl_sync_lanes();
}

/// Everyone who shares the range gets the result.
template <class Range, class Functor, class... Results, Impl::when_nested<Range> = 0>
void parallel_reduce(const Range& range, const Functor& functor, Results&&... results) {
  const auto target = Impl::make_target<void>(functor, std::forward<Results>(results)...);
  static_assert(!decltype(target)::is_array,
                "A nested parallel_reduce of a T[] needs a result of type T[N], which tells it the length.");
  const auto identity = Impl::identity_of(target, functor);
  auto own = identity;
  range.for_each([&](auto... indices) { target.apply(functor, &own, indices...); });
  own = range.member.template impl_reduce<Range::sharers>(own, identity, Impl::joiner(target, functor));
  target.finish(functor, &own);
}

/// For a functor whose `value_type` is `T[]`.
template <class Range, class Functor, class T, std::size_t N, Impl::when_nested<Range> = 0>
void parallel_reduce(const Range& range, const Functor& functor, T (&result)[N]) {
  static_assert(Impl::accumulates_array<Functor>,
                "To reduce into an array, a functor's value_type must be T[].");
  const auto target = Impl::make_target<void>(functor, result);
  if (target.count() > N)
    Kokkos::abort("Kokkos::parallel_reduce: value_count is more than the result holds.");
  Array<T, N> identity{};
  target.init(functor, identity.data());
  Array<T, N> own = identity;
  range.for_each([&](auto... indices) { target.apply(functor, own.data(), indices...); });
  own = range.member.template impl_reduce<Range::sharers>(own, identity, [&](auto a, const auto& b) {
    target.join(functor, a.data(), b.data());
    return a;
  });
  target.finish(functor, own.data());
}

template <Impl::Sharers Who, class Index, class Member, class Functor, class... Total>
void parallel_scan(const Impl::NestedRange<Who, Index, Member>& range, const Functor& functor,
                   Total&&... total) {
  static_assert(!Impl::accumulates_array<Functor>,
                "A nested parallel_scan cannot scan an array. Wrap it in a struct.");
  const auto target = Impl::make_target<void>(functor, std::forward<Total>(total)...);
  const auto identity = Impl::identity_of(target, functor);
  const auto join = Impl::joiner(target, functor);
  const auto count = static_cast<Index>(range.member.template impl_count<Who>());
  auto carry = identity;
  for (Index first = range.start; first < range.end; first += count) {
    if (count == 1) {
      functor(first, carry, true);
      continue;
    }
    const Index i = first + static_cast<Index>(range.member.template impl_rank<Who>());
    auto own = identity;
    if (i < range.end) functor(i, own, false);
    const auto sums = range.member.template impl_scan<Who>(own, identity, join);
    own = join(carry, sums.exclusive);
    if (i < range.end) functor(i, own, true);
    carry = join(carry, sums.total);
  }
  if constexpr (Who == Impl::Sharers::lanes) range.member.impl_sync_lanes();
  if constexpr (sizeof...(Total) != 0) *target.destination.address = carry;
}

template <class Member, Impl::when<is_team_handle_v<Member>> = 0>
Impl::Single<Impl::Sharers::all, Member> PerTeam(const Member& member) {
  return {member};
}
template <class Member, Impl::when<is_team_handle_v<Member>> = 0>
Impl::Single<Impl::Sharers::lanes, Member> PerThread(const Member& member) {
  return {member};
}

template <Impl::Sharers Who, class Member, class Functor>
void single(const Impl::Single<Who, Member>& among, const Functor& functor) {
  if (among.is_mine()) functor();
  among.team_member.impl_sync_lanes();
}

/// The others get the value that the functor leaves.
template <Impl::Sharers Who, class Member, class Functor, class T>
void single(const Impl::Single<Who, Member>& among, const Functor& functor, T& value) {
  if (among.is_mine()) functor(value);
  if constexpr (Who == Impl::Sharers::lanes)
    among.team_member.impl_broadcast_to_lanes(value);
  else
    among.team_member.team_broadcast(value, 0);
}

}  // namespace Kokkos
