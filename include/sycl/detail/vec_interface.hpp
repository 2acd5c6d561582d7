// The members that a vec and its swizzles share, built on their subscript and `swizzle`.
#pragma once

#include <sycl/detail/elementwise.hpp>
#include <sycl/detail/index_array.hpp>
#include <sycl/detail/rounding.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace sycl::detail {

/// In a swizzle, the undefined fourth element of a vec of three. Writing to it does nothing.
inline constexpr int no_element = -1;

template <typename Derived, typename T, int N>
class vec_interface : public elementwise::operand<Derived> {
  static_assert(N == 1 || N == 2 || N == 3 || N == 4 || N == 8 || N == 16,
                "A vec or a swizzle has 1, 2, 3, 4, 8 or 16 elements. An marray may have any number.");

public:
  using element_type = T;
  using value_type = T;

  static constexpr std::size_t size() noexcept { return N; }
  static constexpr std::size_t byte_size() noexcept { return (N == 3 ? 4 : N) * sizeof(T); }
  static constexpr std::size_t get_count() noexcept { return size(); }
  static constexpr std::size_t get_size() noexcept { return byte_size(); }

  constexpr operator conversion_if<N == 1, T>() const { return self()[0]; }
  template <typename U, when<N == 1 && !std::is_same_v<U, T> && (is_number<U> || std::is_enum_v<U>)> = 0>
  constexpr explicit operator U() const {
    return static_cast<U>(self()[0]);
  }

  template <typename ConvertT, rounding_mode Mode = rounding_mode::automatic>
  vec<ConvertT, N> convert() const {
    return generate<vec<ConvertT, N>>([&](int i) { return convert_element<ConvertT, Mode>(self()[i]); });
  }

  template <typename AsT>
  AsT as() const {
    static_assert(sizeof(AsT) == byte_size(), "A vec can only be reinterpreted as a type of the same size.");
    return __builtin_bit_cast(AsT, vec<T, N>(self()));
  }

  // A multi_ptr converts to these pointers.
  void load(std::size_t offset, const T* source) { load_into(self(), source + offset * N); }
  void load(std::size_t offset, const T* source) const { load_into(self(), source + offset * N); }
  void store(std::size_t offset, T* target) const {
    for (int i = 0; i < N; ++i) target[offset * N + i] = self()[i];
  }

  // clang-format off
#define SPOKE_VEC_MEMBER(name, ...) \
  constexpr decltype(auto) name() { return __VA_ARGS__; } \
  constexpr decltype(auto) name() const { return __VA_ARGS__; }
#define SPOKE_ELEMENT(name, index) SPOKE_VEC_MEMBER(name, self()[checked<index>()])
  SPOKE_ELEMENT(x, 0) SPOKE_ELEMENT(y, 1) SPOKE_ELEMENT(z, 2) SPOKE_ELEMENT(w, 3)
  SPOKE_ELEMENT(r, 0) SPOKE_ELEMENT(g, 1) SPOKE_ELEMENT(b, 2) SPOKE_ELEMENT(a, 3)
  SPOKE_ELEMENT(s0, 0) SPOKE_ELEMENT(s1, 1) SPOKE_ELEMENT(s2, 2) SPOKE_ELEMENT(s3, 3)
  SPOKE_ELEMENT(s4, 4) SPOKE_ELEMENT(s5, 5) SPOKE_ELEMENT(s6, 6) SPOKE_ELEMENT(s7, 7)
  SPOKE_ELEMENT(s8, 8) SPOKE_ELEMENT(s9, 9) SPOKE_ELEMENT(sA, 10) SPOKE_ELEMENT(sB, 11)
  SPOKE_ELEMENT(sC, 12) SPOKE_ELEMENT(sD, 13) SPOKE_ELEMENT(sE, 14) SPOKE_ELEMENT(sF, 15)
#undef SPOKE_ELEMENT

  SPOKE_VEC_MEMBER(lo, half_of<0, 1>(self(), half_indexes()))
  SPOKE_VEC_MEMBER(hi, half_of<(N + 1) / 2, 1>(self(), half_indexes()))
  SPOKE_VEC_MEMBER(even, half_of<0, 2>(self(), half_indexes()))
  SPOKE_VEC_MEMBER(odd, half_of<1, 2>(self(), half_indexes()))

#ifdef SYCL_SIMPLE_SWIZZLES
#include <sycl/detail/simple_swizzles.def>
#endif
#undef SPOKE_VEC_MEMBER

protected:
  template <int Index>
  static constexpr int checked() {
    static_assert(Index >= no_element && Index < N, "This vec does not have so many elements.");
    return Index;
  }
  // clang-format on

private:
  using half_indexes = std::make_integer_sequence<int, (N + 1) / 2>;

  constexpr Derived& self() { return static_cast<Derived&>(*this); }
  constexpr const Derived& self() const { return static_cast<const Derived&>(*this); }

  template <int First, int Step, typename Self, int... I>
  static constexpr auto half_of(Self& whole, std::integer_sequence<int, I...>) {
    return whole.template swizzle<(First + I * Step < N ? First + I * Step : no_element)...>();
  }

  template <typename Self>
  static void load_into(Self& target, const T* source) {
    target = generate<vec<T, N>>([&](int i) { return source[i]; });
  }
};

}  // namespace sycl::detail
