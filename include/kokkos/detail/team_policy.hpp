// TeamPolicy: a league of teams, whose threads can wait for each other and share scratch memory.
#pragma once

#include <kokkos/detail/policies.hpp>
#include <kokkos/detail/team_member.hpp>

#include <limits>

namespace Kokkos {
namespace Impl {

struct PerTeamValue {
  std::size_t value;
};
struct PerThreadValue {
  std::size_t value;
};

/// A team size or a vector length, which is 0 for AUTO.
struct SizeOrAuto {
  constexpr SizeOrAuto(AUTO_t) {}
  template <class T, when<std::is_convertible_v<T, int>> = 0>
  constexpr SizeOrAuto(T size) : value(static_cast<int>(size) > 0 ? static_cast<int>(size) : refused) {}

  static constexpr int refused = -1;
  int value = 0;
};

template <class Functor>
using TeamShmemSize = decltype(std::declval<Functor&>().team_shmem_size(0));
template <class Functor>
using ShmemSize = decltype(std::declval<Functor&>().shmem_size(0));

/// A functor may ask for level-0 scratch memory under either name.
template <class Functor>
std::size_t scratch_asked_by(const Functor& functor, int team_size) {
  static_assert(!is_detected_v<TeamShmemSize, Functor> || !is_detected_v<ShmemSize, Functor>,
                "A functor may have team_shmem_size or shmem_size, but not both.");
  if constexpr (is_detected_v<TeamShmemSize, Functor>)
    return functor.team_shmem_size(team_size);
  else if constexpr (is_detected_v<ShmemSize, Functor>)
    return functor.shmem_size(team_size);
  else
    return 0;
}

inline constexpr std::size_t host_scratch_capacity[] = {std::size_t{256} << 10, std::size_t{1} << 30};

}  // namespace Impl

inline Impl::PerTeamValue PerTeam(std::size_t bytes) { return {bytes}; }
inline Impl::PerThreadValue PerThread(std::size_t bytes) { return {bytes}; }

template <class... Properties>
class TeamPolicy : public Impl::Policy<Properties...> {
  using Base = Impl::Policy<Properties...>;
  static constexpr bool on_device = Impl::is_on_device<Base>;

public:
  using execution_policy = TeamPolicy;
  using typename Base::execution_space;
  using member_type =
      std::conditional_t<on_device, Impl::DeviceTeamMember, Impl::HostTeamMember<execution_space>>;

  TeamPolicy() = default;
  /// The vector length is a wish: it is rounded down to a power of two that the device has.
  TeamPolicy(const execution_space& space, Impl::Coordinate league_size, Impl::SizeOrAuto team_size,
             Impl::SizeOrAuto vector_length = 1)
      : Base(space), request_{league_size.value, team_size.value, vector_length.value} {}
  TeamPolicy(Impl::Coordinate league_size, Impl::SizeOrAuto team_size, Impl::SizeOrAuto vector_length = 1)
      : TeamPolicy(execution_space(), league_size, team_size, vector_length) {}
  template <class... Others>
  TeamPolicy(const TeamPolicy<Others...>& other)
      : Base(other.space()), request_(other.impl_request()), chunk_size_(other.chunk_size()) {}

  int league_size() const { return static_cast<int>(request_.league_size); }
  /// -1 for AUTO.
  int team_size() const { return impl_auto_team_size() ? -1 : request_.team_size; }
  bool impl_auto_team_size() const { return request_.team_size == 0; }
  bool impl_auto_vector_length() const { return request_.vector_length == 0; }
  int impl_vector_length() const {
    return on_device && request_.vector_length > 1 ? request_.vector_length : 1;
  }
  static int vector_length_max() { return spoke::max_sub_group_width; }

  template <class Functor, class... ReducerAndPattern>
  int team_size_max(const Functor& functor, const ReducerAndPattern&...) const {
    if constexpr (on_device)
      return fitted(functor, Impl::largest_team(this->space().impl_instance(), request_));
    else
      return fitted(functor, execution_space::concurrency());
  }
  template <class Functor, class... ReducerAndPattern>
  int team_size_recommended(const Functor& functor, const ReducerAndPattern&...) const {
    if constexpr (on_device) {
      Impl::TeamRequest request = request_;
      request.team_scratch[0] += Impl::scratch_asked_by(functor, 1);
      return fitted(functor, Impl::recommended_team(this->space().impl_instance(), request));
    } else {
      return 1;
    }
  }

  static int scratch_size_max(int level) {
    return on_device ? Impl::scratch_capacity(nullptr, level) : Impl::host_scratch_capacity[checked(level)];
  }
  std::size_t team_scratch_size(int level) const { return request_.team_scratch[checked(level)]; }
  std::size_t thread_scratch_size(int level) const { return request_.thread_scratch[checked(level)]; }
  std::size_t scratch_size(int level, int threads = -1) const {
    return team_scratch_size(level) +
           thread_scratch_size(level) * (threads < 0 ? request_.team_size : threads);
  }

  TeamPolicy& set_scratch_size(int level, Impl::PerTeamValue bytes) {
    request_.team_scratch[checked(level)] = bytes.value;
    return *this;
  }
  TeamPolicy& set_scratch_size(int level, Impl::PerThreadValue bytes) {
    request_.thread_scratch[checked(level)] = bytes.value;
    return *this;
  }
  template <class First, class Second>
  TeamPolicy& set_scratch_size(int level, First first, Second second) {
    return set_scratch_size(level, first).set_scratch_size(level, second);
  }

  /// How many teams a host thread takes at a time under Schedule<Dynamic>.
  int chunk_size() const { return chunk_size_; }
  TeamPolicy& set_chunk_size(int size) {
    chunk_size_ = size;
    return *this;
  }

  const Impl::TeamRequest& impl_request() const { return request_; }

  /// With the scratch memory that the functor asks for, which may depend on the team size.
  template <class Functor>
  Impl::TeamRequest impl_request(const Functor& functor) const {
    Impl::TeamRequest request = request_;
    if constexpr (is_detected_v<Impl::TeamShmemSize, Functor> || is_detected_v<Impl::ShmemSize, Functor>) {
      if (request.team_size == 0) request.team_size = team_size_recommended(functor);
      request.team_scratch[0] += Impl::scratch_asked_by(functor, request.team_size);
    }
    return request;
  }

private:
  /// The most threads, up to `threads`, whose scratch memory fits. At least 1, even if that does not.
  template <class Functor>
  int fitted(const Functor& functor, int threads) const {
    const auto fits = [&](int level) {
      const std::size_t asked = level == 0 ? Impl::scratch_asked_by(functor, threads) : 0;
      std::size_t capacity = Impl::host_scratch_capacity[level];
      if constexpr (on_device) capacity = Impl::scratch_capacity(this->space().impl_instance(), level);
      return request_.scratch_bytes(level, threads) + asked <= capacity;
    };
    while (threads > 1 && !(fits(0) && fits(1))) --threads;
    return threads;
  }

  static int checked(int level) {
    if (level != 0 && level != 1)
      Impl::throw_runtime_exception("Kokkos::TeamPolicy: there is no scratch level " + std::to_string(level) +
                                    ". Use 0 or 1.");
    return level;
  }

  Impl::TeamRequest request_;
  int chunk_size_ = 1;
};

template <class League, class Team, class... Lanes, Impl::when<!is_execution_space_v<League>> = 0>
TeamPolicy(League, Team, Lanes...) -> TeamPolicy<>;
template <class League, class Team, class... Lanes>
TeamPolicy(const DefaultExecutionSpace&, League, Team, Lanes...) -> TeamPolicy<>;
template <class Space, class League, class Team, class... Lanes, Impl::when_other_space<Space> = 0>
TeamPolicy(Space, League, Team, Lanes...) -> TeamPolicy<Space>;

}  // namespace Kokkos
