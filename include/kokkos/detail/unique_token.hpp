// UniqueToken: numbers that no two threads hold at once.
#pragma once

#include <kokkos/detail/nested.hpp>
#include <kokkos/detail/parallel.hpp>

namespace Kokkos {
namespace Impl {

/// Differs between the threads or work-items of one launch.
template <class Space>
std::size_t worker_id() {
  if (__spoke_is_device())
    return (__spoke_global_id(2) * __spoke_global_size(1) + __spoke_global_id(1)) * __spoke_global_size(0) +
           __spoke_global_id(0);
  return std::conditional_t<is_on_device<Space>, Serial, Space>::impl_hardware_thread_id();
}

}  // namespace Impl

namespace Experimental {

enum class UniqueTokenScope { Instance, Global };

/// Tokens are unique among the copies of one UniqueToken, in either scope.
template <class Space = DefaultExecutionSpace, UniqueTokenScope Scope = UniqueTokenScope::Instance>
class UniqueToken {
public:
  using execution_space = Space;
  using size_type = int;

  explicit UniqueToken(const Space& space = Space()) : UniqueToken(space.concurrency(), space) {}
  UniqueToken(size_type size, const Space& /*space*/ = Space()) : taken_("Kokkos::UniqueToken", size) {}

  size_type size() const noexcept { return taken_.extent_int(0); }

  /// Tries one token after another, so that it never waits for a lane that cannot run until this one goes on.
  size_type acquire() const {
    auto token = static_cast<size_type>(Impl::worker_id<Space>() % taken_.extent(0));
    while (Kokkos::atomic_exchange(&taken_(token, 0), 1) != 0) token = token + 1 == size() ? 0 : token + 1;
    load_fence();
    return token;
  }
  void release(size_type token) const noexcept {
    store_fence();
    Kokkos::atomic_store(&taken_(token, 0), 0);
  }

private:
  /// Host threads each keep to a cache line.
  static constexpr std::size_t spacing =
      Impl::is_on_device<Space> ? 1 : KOKKOS_MEMORY_ALIGNMENT / sizeof(int);
  View<int* [spacing], LayoutRight, Space> taken_;
};

template <class Space, UniqueTokenScope Scope = UniqueTokenScope::Instance>
class AcquireUniqueToken {
public:
  using size_type = int;

  AcquireUniqueToken(const UniqueToken<Space, Scope>& tokens) : tokens_(tokens), value_(tokens.acquire()) {}
  AcquireUniqueToken(const AcquireUniqueToken&) = delete;
  ~AcquireUniqueToken() { tokens_.release(value_); }

  size_type value() const { return value_; }

private:
  UniqueToken<Space, Scope> tokens_;
  size_type value_;
};

/// One token for a whole team, all of whose threads construct and destroy this together.
template <class Policy>
class AcquireTeamUniqueToken {
  using Member = typename Policy::member_type;

public:
  using token_type = UniqueToken<typename Policy::execution_space>;
  using size_type = int;

  AcquireTeamUniqueToken(const token_type& tokens, const Member& team) : tokens_(tokens), team_(team) {
    Kokkos::single(PerTeam(team), [&](size_type& token) { token = tokens.acquire(); }, value_);
  }
  AcquireTeamUniqueToken(const AcquireTeamUniqueToken&) = delete;
  ~AcquireTeamUniqueToken() {
    team_.team_barrier();
    Kokkos::single(PerTeam(team_), [&] { tokens_.release(value_); });
  }

  size_type value() const { return value_; }
  static constexpr std::size_t shmem_size() { return 0; }

private:
  token_type tokens_;
  Member team_;
  size_type value_ = 0;
};

}  // namespace Experimental
}  // namespace Kokkos
