// parallel_for, parallel_reduce and parallel_scan as ordinary code on host threads. Each policy has a share,
// which says how many threads to use and gives each its indices, with `for_each(rank, count, visit)`.
#pragma once

#include <kokkos/detail/targets.hpp>
#include <kokkos/detail/team_policy.hpp>

#include <atomic>
#include <memory>

namespace Kokkos::Impl::host {

/// A copy whose Views do not count references, so that threads can copy them without contending.
template <class Functor>
Functor uncounted_copy(const Functor& functor) {
  const Tracker::Pause paused;
  return functor;
}

/// Deals out the numbers below `size` as ranges: one for each taker, or chunks to whoever asks next.
template <class Policy>
class Dealer {
public:
  Dealer(std::size_t size, std::size_t chunk) : size_(size), chunk_(chunk == 0 ? 1 : chunk) {}

  int threads() const { return std::clamp<std::size_t>(size_, 1, Policy::execution_space::concurrency()); }

  template <class Take>
  void deal(std::size_t taker, std::size_t takers, bool may_vary, const Take& take) const {
    if constexpr (std::is_same_v<typename Policy::schedule_type::type, Dynamic>) {
      if (may_vary) {
        for (std::size_t first; (first = next_.fetch_add(chunk_, std::memory_order_relaxed)) < size_;)
          take(first, spoke::at_most(first + chunk_, size_));
        return;
      }
    }
    take(size_ * taker / takers, size_ * (taker + 1) / takers);
  }

private:
  std::size_t size_;
  std::size_t chunk_;
  mutable std::atomic<std::size_t> next_{0};
};

template <class Policy>
class Share;

template <class... Properties>
class Share<RangePolicy<Properties...>> : public Dealer<RangePolicy<Properties...>> {
  using Index = typename RangePolicy<Properties...>::index_type;

public:
  template <class Functor>
  Share(const RangePolicy<Properties...>& policy, const Functor&, const char* /*label*/)
      : Share::Dealer(policy.end() - policy.begin(), policy.chunk_size()), begin_(policy.begin()) {}

  template <class Visit>
  void for_each(int rank, int count, const Visit& visit, bool may_vary = true) const {
    this->deal(rank, count, may_vary, [&](std::size_t first, std::size_t last) {
      const auto end = static_cast<Index>(begin_ + last);
      for (auto i = static_cast<Index>(begin_ + first); i < end; ++i) visit(i);
    });
  }

private:
  Index begin_;
};

template <class... Properties>
class Share<MDRangePolicy<Properties...>> : public Dealer<MDRangePolicy<Properties...>> {
public:
  template <class Functor>
  Share(const MDRangePolicy<Properties...>& policy, const Functor&, const char* /*label*/)
      : Share::Dealer(policy.impl_box().size(), policy.impl_box().extent[0]), box_(policy.impl_box()) {}

  template <class Visit>
  void for_each(int rank, int count, const Visit& visit) const {
    this->deal(rank, count, true,
               [&](std::size_t first, std::size_t last) { box_.visit_rows(first, last, visit); });
  }

private:
  typename MDRangePolicy<Properties...>::impl_box_type box_;
};

template <class... Properties>
class Share<TeamPolicy<Properties...>> {
  using Policy = TeamPolicy<Properties...>;
  using Space = typename Policy::execution_space;

public:
  template <class Functor>
  Share(const Policy& policy, const Functor& functor, const char* label)
      : request_(policy.impl_request(functor)),
        team_size_(request_.team_size == 0 ? 1 : request_.team_size),
        dealer_(request_.league_size, policy.chunk_size()) {
    check_host_teams(request_, Space::in_parallel() ? 1 : Space::concurrency(), Space::name(), label);
    teams_ = spoke::at_most(dealer_.threads(), Space::concurrency() / team_size_);
    if (team_size_ > 1) seats_.reset(new Seat[threads()]);
    if (lines(0) + lines(1) != 0) scratch_.reset(new Line[teams_ * (lines(0) + lines(1))]);
  }

  int threads() const { return teams_ * team_size_; }

  template <class Visit>
  void for_each(int rank, int count, const Visit& visit) const {
    const int team = rank / team_size_;
    if (count < team_size_)
      Kokkos::abort("Kokkos::TeamPolicy: OpenMP gave fewer threads than one team needs.");
    if (team >= count / team_size_) return;
    Line* const near = scratch_.get() + team * (lines(0) + lines(1));
    const ScratchMemorySpace<Space> scratch(near, lines(0) * sizeof(Line), near + lines(0),
                                            lines(1) * sizeof(Line));
    dealer_.deal(team, count / team_size_, team_size_ == 1, [&](int first, int last) {
      for (int league_rank = first; league_rank < last; ++league_rank) {
        HostTeamMember<Space> member(league_rank, request_.league_size, scratch, rank % team_size_,
                                     team_size_, seats_ ? &seats_[team * team_size_] : nullptr);
        visit(member);
        // This team's scratch memory becomes the next one's.
        if (scratch_) member.team_barrier();
      }
    });
  }

private:
  struct alignas(KOKKOS_MEMORY_ALIGNMENT) Line {
    char bytes[KOKKOS_MEMORY_ALIGNMENT];
  };

  std::size_t lines(int level) const {
    return (request_.scratch_bytes(level, team_size_) + sizeof(Line) - 1) / sizeof(Line);
  }

  TeamRequest request_;
  int team_size_;
  Dealer<Policy> dealer_;
  int teams_ = 1;
  /// The type depends on the policy, so that a file with no teams on the host does not instantiate it.
  std::unique_ptr<std::conditional_t<true, Seat, Policy>[]> seats_;
  std::unique_ptr<Line[]> scratch_;
};

template <class Policy, class Functor>
void run_for(const Policy& policy, const Functor& given, const char* label) {
  const Functor functor = uncounted_copy(given);
  const Share<typename Policy::execution_policy> share(policy, functor, label);
  Policy::execution_space::impl_run(share.threads(), [&](int rank, int count) {
    share.for_each(rank, count,
                   [&](auto&&... indices) { call<typename Policy::work_tag>(functor, indices...); });
  });
}

/// An accumulator for each thread, on cache lines of its own.
template <class Target>
class Partials {
  using T = typename Target::element;

public:
  template <class Functor>
  Partials(const Target& target, const Functor& functor, int count)
      : stride_(target.count() + KOKKOS_MEMORY_ALIGNMENT / sizeof(T)), elements_(new T[stride_ * count]) {
    for (int rank = 0; rank < count; ++rank) target.init(functor, (*this)[rank]);
  }

  T* operator[](int rank) const { return &elements_[rank * stride_]; }

  /// Calls `use` with the thread's accumulator, as a local variable if that can be.
  template <class Use>
  void update(int rank, const Use& use) const {
    if constexpr (Target::is_array) {
      use((*this)[rank]);
    } else {
      T own = *(*this)[rank];
      use(&own);
      *(*this)[rank] = own;
    }
  }

private:
  std::size_t stride_;
  std::unique_ptr<T[]> elements_;
};

template <class Policy, class Functor, class Target>
void run_reduce(const Policy& policy, const Functor& given, const Target& target, const char* label) {
  const Functor functor = uncounted_copy(given);
  const Share<typename Policy::execution_policy> share(policy, functor, label);
  const Partials<Target> partials(target, functor, share.threads());
  Policy::execution_space::impl_run(share.threads(), [&](int rank, int count) {
    partials.update(rank, [&](auto* own) {
      share.for_each(rank, count, [&](auto&&... indices) { target.apply(functor, own, indices...); });
    });
  });
  for (int rank = 1; rank < share.threads(); ++rank) target.join(functor, partials[0], partials[rank]);
  target.finish(functor, partials[0]);
}

template <class Policy, class Functor, class Target>
void run_scan(const Policy& policy, const Functor& given, const Target& target) {
  const Functor functor = uncounted_copy(given);
  const Share<typename Policy::execution_policy> share(policy, functor, "");
  const int stretches = share.threads();
  // Entry `s` comes to hold the sum of the stretches before `s`, so the last stretch needs no first pass.
  const Partials<Target> before(target, functor, stretches + 1);
  const auto pass = [&](int wanted, auto is_final) {
    Policy::execution_space::impl_run(wanted, [&](int rank, int count) {
      for (int stretch = rank; stretch < wanted; stretch += count) {
        before.update(stretch + !is_final, [&](auto* own) {
          const auto visit = [&](auto i) {
            call<typename Policy::work_tag>(functor, i, *own, bool(is_final));
          };
          share.for_each(stretch, stretches, visit, false);
        });
      }
    });
  };
  if (stretches > 1) pass(stretches - 1, std::false_type());
  for (int s = 2; s < stretches; ++s) *before[s] = joiner(target, functor)(*before[s - 1], *before[s]);
  pass(stretches, std::true_type());
  if (target.destination.address != nullptr) *target.destination.address = *before[stretches - 1];
}

}  // namespace Kokkos::Impl::host
