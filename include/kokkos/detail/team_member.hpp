// What a TeamPolicy's functor is given: a thread's place in its team, the team's scratch memory, and the
// operations that its threads do together.
#pragma once

#include <kokkos/detail/atomics.hpp>
#include <kokkos/detail/spaces.hpp>
#include <spoke/collectives.hpp>

#include <atomic>

namespace Kokkos::Impl {

/// Who shares a nested loop: a team's threads, one thread's vector lanes, or every lane of the team.
enum class Sharers { threads, lanes, all };

template <class T>
struct Prefix {
  T exclusive;
  T total;
};

/// A thread's lanes all run the code outside vector loops, and lane 0 speaks for the thread. `Self` adds
/// `team_rank`, `team_size`, `team_barrier`, and the `impl_` functions that nested patterns are built on.
template <class Self, class Space>
class TeamMember {
public:
  using execution_space = Space;
  using scratch_memory_space = ScratchMemorySpace<Space>;
  using team_handle = Self;

  TeamMember(int league_rank, int league_size, const scratch_memory_space& scratch)
      : league_rank_(league_rank), league_size_(league_size), scratch_(scratch) {}

  int league_rank() const { return league_rank_; }
  int league_size() const { return league_size_; }

  const scratch_memory_space& team_shmem() const { return team_scratch(0); }
  const scratch_memory_space& team_scratch(int level) const { return scratch_.impl_select(level, 1, 0); }
  const scratch_memory_space& thread_scratch(int level) const {
    return scratch_.impl_select(level, self().team_size(), self().team_rank());
  }

  template <class T>
  void team_broadcast(T& value, int from_thread) const {
    self().impl_broadcast(value, from_thread);
  }
  template <class Change, class T>
  void team_broadcast(const Change& change, T& value, int from_thread) const {
    change(value);
    team_broadcast(value, from_thread);
  }

  template <class Reducer>
  void team_reduce(const Reducer& reducer, typename Reducer::value_type& value) const {
    typename Reducer::value_type identity;
    reducer.init(identity);
    value = self().template impl_reduce<Sharers::threads>(value, identity, [&](auto a, const auto& b) {
      reducer.join(a, b);
      return a;
    });
    reducer.reference() = value;
  }
  template <class Reducer>
  void team_reduce(const Reducer& reducer) const {
    team_reduce(reducer, reducer.reference());
  }

  template <class Reducer>
  void vector_reduce(const Reducer& reducer) const {
    typename Reducer::value_type identity;
    reducer.init(identity);
    reducer.reference() = self().template impl_reduce<Sharers::lanes>(reducer.reference(), identity,
                                                                      [&](auto a, const auto& b) {
                                                                        reducer.join(a, b);
                                                                        return a;
                                                                      });
  }

  /// The sum of the values of lower ranks. With `accumulator`, the team's total is added to it atomically,
  /// and what it held is added to every result.
  template <class T>
  T team_scan(const T& value, identity_t<T>* accumulator = nullptr) const {
    const Prefix<T> sums = self().template impl_scan<Sharers::threads>(value);
    if (accumulator == nullptr) return sums.exclusive;
    T base{};
    if (self().team_rank() == 0 && self().impl_lane() == 0)
      base = Kokkos::atomic_fetch_add(accumulator, sums.total);
    team_broadcast(base, 0);
    return base + sums.exclusive;
  }

  template <Sharers Who>
  int impl_rank() const {
    if constexpr (Who == Sharers::all) return self().team_rank() * self().impl_lanes() + self().impl_lane();
    return Who == Sharers::threads ? self().team_rank() : self().impl_lane();
  }
  template <Sharers Who>
  int impl_count() const {
    return (Who == Sharers::lanes ? 1 : self().team_size()) *
           (Who == Sharers::threads ? 1 : self().impl_lanes());
  }

private:
  const Self& self() const { return static_cast<const Self&>(*this); }

  int league_rank_;
  int league_size_;
  scratch_memory_space scratch_;
};

struct Plus {
  template <class T>
  T operator()(T a, const T& b) const {
    a += b;
    return a;
  }
};

/// A team is a work-group of {lanes, threads}, and a thread's lanes lie within one sub-group. A kernel is
/// compiled for its work-group size, so every test of a size here costs nothing.
class DeviceTeamMember : public TeamMember<DeviceTeamMember, SYCL> {
  using SubGroup = spoke::sub_group_collectives;
  using WorkGroup = spoke::work_group_collectives;

public:
  using TeamMember::TeamMember;

  static int team_rank() { return static_cast<int>(__spoke_local_id(1)); }
  static int team_size() { return static_cast<int>(__spoke_local_size(1)); }
  static void team_barrier() { is_one_sub_group() ? SubGroup::barrier() : WorkGroup::barrier(); }

  static int impl_lane() { return static_cast<int>(__spoke_local_id(0)); }
  static int impl_lanes() { return static_cast<int>(__spoke_local_size(0)); }

  /// Neighbouring work-items take neighbouring indices, so that their accesses coalesce or fill a vector.
  template <Sharers Who, class Index, class Visit>
  void impl_for_each(Index begin, Index end, const Visit& visit) const {
    const auto step = static_cast<Index>(impl_count<Who>());
    for (Index i = begin + static_cast<Index>(impl_rank<Who>()); i < end; i += step) visit(i);
  }

  static void impl_sync_lanes() {
    if (impl_lanes() == 1) return;
    fills_sub_group() ? SubGroup::barrier() : __spoke_segment_barrier(lane_mask());
  }

  template <class T>
  static void impl_broadcast(T& value, int from_thread) {
    const unsigned from = from_thread * impl_lanes();
    if (spoke::local_count() == 1) return;
    value = is_one_sub_group() ? SubGroup::broadcast(value, from) : WorkGroup::broadcast(value, from);
  }
  template <class T>
  static void impl_broadcast_to_lanes(T& value) {
    if (impl_lanes() != 1) value = from_lane(value, 0);
  }

  template <Sharers Who, class T, class Join>
  static T impl_reduce(T value, const T& identity, const Join& join) {
    if constexpr (Who == Sharers::lanes) {
#pragma unroll
      for (int distance = 1; distance < static_cast<int>(spoke::max_sub_group_width); distance *= 2)
        if (distance < impl_lanes()) value = join(value, from_lane(value, impl_lane() ^ distance));
      // Lanes join in different orders, which could break a tie between two structures in different ways.
      if constexpr (!std::is_arithmetic_v<T>) impl_broadcast_to_lanes(value);
      return value;
    } else {
      if (Who == Sharers::threads && team_size() == 1) {
        impl_broadcast_to_lanes(value);
        return value;
      }
      if (Who == Sharers::threads && impl_lane() != 0) value = identity;
      return is_one_sub_group() ? SubGroup::reduce(value, join) : WorkGroup::reduce(value, join);
    }
  }

  template <Sharers Who, class T, class Join = Plus>
  static Prefix<T> impl_scan(T value, const T& identity = T(), const Join& join = {}) {
    if constexpr (Who == Sharers::lanes) {
#pragma unroll
      for (int distance = 1; distance < static_cast<int>(spoke::max_sub_group_width); distance *= 2) {
        if (distance >= impl_lanes()) continue;
        const T earlier = from_lane(value, impl_lane() - distance);
        if (impl_lane() >= distance) value = join(earlier, value);
      }
      const T earlier = from_lane(value, impl_lane() - 1);
      return {impl_lane() == 0 ? identity : earlier, from_lane(value, impl_lanes() - 1)};
    } else {
      constexpr bool by_thread = Who == Sharers::threads;
      if (by_thread && impl_lane() != 0) value = identity;
      const auto scanned = is_one_sub_group() ? SubGroup::scan(value, join) : WorkGroup::scan(value, join);
      T exclusive = team_rank() == 0 && (by_thread || impl_lane() == 0) ? identity : scanned.exclusive;
      if constexpr (by_thread) impl_broadcast_to_lanes(exclusive);
      return {exclusive, scanned.total};
    }
  }

private:
  static bool is_one_sub_group() { return spoke::local_count() <= __spoke_sub_group_width(); }
  static bool fills_sub_group() { return __spoke_local_size(0) == __spoke_sub_group_width(); }
  static unsigned first_lane() { return __spoke_sub_group_lane() & ~(impl_lanes() - 1U); }
  static spoke::lane_bits lane_mask() { return ((spoke::lane_bits{1} << impl_lanes()) - 1) << first_lane(); }

  /// The value in another of this thread's lanes. Other threads of the sub-group may be elsewhere in the
  /// code.
  template <class T>
  static T from_lane(T value, int lane) {
    if (fills_sub_group()) return spoke::shuffle(value, lane & (__spoke_sub_group_width() - 1));
    std::uint32_t words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, static_cast<const void*>(&value), sizeof(T));
#pragma unroll
    for (std::uint32_t& word : words)
      word = __spoke_segment_shuffle(word, first_lane() | (lane & (impl_lanes() - 1)), lane_mask());
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }
};

/// One for each host thread of a launch. A team's threads have neighbouring seats, and meet at the first.
struct alignas(KOKKOS_MEMORY_ALIGNMENT) Seat {
  const void* shown = nullptr;
  std::atomic<int> arrived{0};
  std::atomic<unsigned> meetings{0};
};

/// A host thread has one lane, and leaves vector loops to the compiler.
template <class Space>
class HostTeamMember : public TeamMember<HostTeamMember<Space>, Space> {
public:
  HostTeamMember(int league_rank, int league_size, const ScratchMemorySpace<Space>& scratch, int team_rank,
                 int team_size, Seat* seats)
      : TeamMember<HostTeamMember, Space>(league_rank, league_size, scratch),
        team_rank_(team_rank),
        team_size_(team_size),
        seats_(seats) {}

  int team_rank() const { return team_rank_; }
  int team_size() const { return team_size_; }

  void team_barrier() const {
    if (team_size_ == 1) return;
    const unsigned meeting = seats_->meetings.load(std::memory_order_relaxed);
    if (seats_->arrived.fetch_add(1, std::memory_order_acq_rel) == team_size_ - 1) {
      seats_->arrived.store(0, std::memory_order_relaxed);
      seats_->meetings.store(meeting + 1, std::memory_order_release);
    }
    for (unsigned turns = 0; seats_->meetings.load(std::memory_order_acquire) == meeting;)
      pause_for_others(turns);
  }

  static constexpr int impl_lane() { return 0; }
  static constexpr int impl_lanes() { return 1; }
  static void impl_sync_lanes() {}
  template <class T>
  static void impl_broadcast_to_lanes(T&) {}

  template <Sharers Who, class Index, class Visit>
  void impl_for_each(Index begin, Index end, const Visit& visit) const {
    if (Who != Sharers::lanes && team_size_ != 1 && begin < end) {
      const std::size_t length = end - begin;
      end = begin + length * (team_rank_ + 1) / team_size_;
      begin += length * team_rank_ / team_size_;
    }
    for (Index i = begin; i < end; ++i) visit(i);
  }

  template <class T>
  void impl_broadcast(T& value, int from_thread) const {
    if (team_size_ == 1) return;
    const T own = value;
    show_to_team(own, [&] { value = shown_by<T>(from_thread); });
  }

  template <Sharers Who, class T, class Join>
  T impl_reduce(const T& value, const T& identity, const Join& join) const {
    if (Who == Sharers::lanes || team_size_ == 1) return value;
    return impl_scan<Who>(value, identity, join).total;
  }

  template <Sharers Who, class T, class Join = Plus>
  Prefix<T> impl_scan(const T& value, const T& identity = T(), const Join& join = {}) const {
    if (Who == Sharers::lanes || team_size_ == 1) return {identity, value};
    Prefix<T> sums{identity, identity};
    show_to_team(value, [&] {
      for (int rank = 0; rank < team_size_; ++rank) {
        if (rank == team_rank_) sums.exclusive = sums.total;
        sums.total = join(sums.total, shown_by<T>(rank));
      }
    });
    return sums;
  }

private:
  template <class T, class Look>
  void show_to_team(const T& value, const Look& look) const {
    seats_[team_rank_].shown = &value;
    team_barrier();
    look();
    team_barrier();
  }
  template <class T>
  const T& shown_by(int rank) const {
    return *static_cast<const T*>(seats_[rank].shown);
  }

  int team_rank_;
  int team_size_;
  Seat* seats_;
};

}  // namespace Kokkos::Impl
