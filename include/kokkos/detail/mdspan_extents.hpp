// C++23's `extents`, for C++17.
#pragma once

#include <kokkos/detail/abort.hpp>
#include <kokkos/detail/utilities.hpp>

#include <array>
#include <limits>

/// `explicit(condition)`, which Clang accepts in C++17 too.
#define KOKKOS_IMPL_EXPLICIT(...)                                                      \
  _Pragma("clang diagnostic push")                                                     \
      _Pragma("clang diagnostic ignored \"-Wc++20-extensions\"") explicit(__VA_ARGS__) \
          _Pragma("clang diagnostic pop")

namespace Kokkos {

inline constexpr std::size_t dynamic_extent = ~std::size_t{0};

template <class Index, std::size_t... Static>
class extents {
  static constexpr std::size_t all = sizeof...(Static);
  static constexpr std::size_t dynamic = (0U + ... + (Static == dynamic_extent));

  template <std::size_t... Other>
  static constexpr bool may_equal() {
    if constexpr (sizeof...(Other) != all)
      return false;
    else
      return ((Static == Other || Static == dynamic_extent || Other == dynamic_extent) && ...);
  }

public:
  using index_type = Index;
  using size_type = std::make_unsigned_t<Index>;
  using rank_type = std::size_t;

  constexpr extents() = default;
  /// Takes every extent, or only the dynamic ones.
  template <class... Given, Impl::when<(sizeof...(Given) == all || sizeof...(Given) == dynamic) &&
                                       (std::is_convertible_v<Given, Index> && ...)> = 0>
  constexpr explicit extents(Given... given)
      : extents(std::array<Index, sizeof...(Given)>{static_cast<Index>(given)...}) {}
  template <class T, std::size_t N, Impl::when<N == all || N == dynamic> = 0>
  KOKKOS_IMPL_EXPLICIT(N != dynamic)
  constexpr extents(const std::array<T, N>& given) {
    for (rank_type r = 0; r != N; ++r) {
      if (N == dynamic)
        dynamic_[r] = static_cast<Index>(given[r]);
      else
        set(r, static_cast<Index>(given[r]));
    }
  }
  template <class OtherIndex, std::size_t... Other, Impl::when<may_equal<Other...>()> = 0>
  KOKKOS_IMPL_EXPLICIT(((Static != dynamic_extent && Other == dynamic_extent) || ...) ||
                       std::numeric_limits<Index>::digits < std::numeric_limits<OtherIndex>::digits)
  constexpr extents(const extents<OtherIndex, Other...>& other) {
    for (rank_type r = 0; r != all; ++r) set(r, static_cast<Index>(other.extent(r)));
  }

  static constexpr rank_type rank() noexcept { return all; }
  static constexpr rank_type rank_dynamic() noexcept { return dynamic; }
  static constexpr std::size_t static_extent(rank_type r) noexcept {
    std::size_t found = 1;
    [[maybe_unused]] rank_type position = 0;
    ((found = position++ == r ? Static : found), ...);
    return found;
  }
  constexpr Index extent(rank_type r) const noexcept {
    return static_extent(r) == dynamic_extent ? dynamic_[slot_of(r)] : static_cast<Index>(static_extent(r));
  }

  template <class OtherIndex, std::size_t... Other>
  constexpr bool operator==(const extents<OtherIndex, Other...>& other) const noexcept {
    bool same = sizeof...(Other) == all;
    for (rank_type r = 0; same && r != all; ++r)
      same = static_cast<std::size_t>(extent(r)) == static_cast<std::size_t>(other.extent(r));
    return same;
  }
#if __cplusplus < 202002L
  template <class OtherIndex, std::size_t... Other>
  constexpr bool operator!=(const extents<OtherIndex, Other...>& other) const noexcept {
    return !(*this == other);
  }
#endif

private:
  static constexpr rank_type slot_of([[maybe_unused]] rank_type r) {
    [[maybe_unused]] rank_type position = 0;
    rank_type before = 0;
    ((before += position++ < r && Static == dynamic_extent), ...);
    return before;
  }

  constexpr void set(rank_type r, Index value) {
    if (static_extent(r) == dynamic_extent)
      dynamic_[slot_of(r)] = value;
    else if (static_cast<std::size_t>(value) != static_extent(r))
      Kokkos::abort("Kokkos::extents was given an extent that differs from the one that its type fixes.");
  }

  Array<Index, dynamic> dynamic_{};
};

template <class... Given, Impl::when<(std::is_convertible_v<Given, std::size_t> && ...)> = 0>
explicit extents(Given...) -> extents<std::size_t, (void(sizeof(Given)), dynamic_extent)...>;

namespace Impl {
template <class Index, std::size_t... R>
extents<Index, (void(R), dynamic_extent)...> all_dynamic(std::index_sequence<R...>);
}

template <class Index, std::size_t Rank>
using dextents = decltype(Impl::all_dynamic<Index>(std::make_index_sequence<Rank>()));

namespace Experimental {
template <std::size_t Rank, class Index = std::size_t>
using dims = dextents<Index, Rank>;
}

}  // namespace Kokkos
