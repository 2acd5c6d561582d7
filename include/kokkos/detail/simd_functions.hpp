// What is done to SIMD values apart from their operators: maths, reductions, masks and moves.
#pragma once

#include <kokkos/detail/simd.hpp>

#include <functional>

namespace Kokkos {

#define KOKKOS_IMPL_ON_LANES(name)                                                       \
  template <class T, class Abi, class... More>                                           \
  auto name(const Experimental::basic_simd<T, Abi>& x, const More&... more) {            \
    using Given = Experimental::basic_simd<T, Abi>;                                      \
    const auto one = [&](int lane) { return std::name(x[lane], Given(more)[lane]...); }; \
    return Experimental::basic_simd<decltype(one(0)), Abi>(one);                         \
  }
// clang-format off
KOKKOS_IMPL_ON_LANES(abs) KOKKOS_IMPL_ON_LANES(floor) KOKKOS_IMPL_ON_LANES(ceil)
KOKKOS_IMPL_ON_LANES(round) KOKKOS_IMPL_ON_LANES(trunc) KOKKOS_IMPL_ON_LANES(exp)
KOKKOS_IMPL_ON_LANES(exp2) KOKKOS_IMPL_ON_LANES(log) KOKKOS_IMPL_ON_LANES(log2) KOKKOS_IMPL_ON_LANES(log10)
KOKKOS_IMPL_ON_LANES(sqrt) KOKKOS_IMPL_ON_LANES(cbrt) KOKKOS_IMPL_ON_LANES(sin) KOKKOS_IMPL_ON_LANES(cos)
KOKKOS_IMPL_ON_LANES(tan) KOKKOS_IMPL_ON_LANES(asin) KOKKOS_IMPL_ON_LANES(acos) KOKKOS_IMPL_ON_LANES(atan)
KOKKOS_IMPL_ON_LANES(sinh) KOKKOS_IMPL_ON_LANES(cosh) KOKKOS_IMPL_ON_LANES(tanh)
KOKKOS_IMPL_ON_LANES(asinh) KOKKOS_IMPL_ON_LANES(acosh) KOKKOS_IMPL_ON_LANES(atanh)
KOKKOS_IMPL_ON_LANES(erf) KOKKOS_IMPL_ON_LANES(erfc) KOKKOS_IMPL_ON_LANES(tgamma)
KOKKOS_IMPL_ON_LANES(lgamma) KOKKOS_IMPL_ON_LANES(pow) KOKKOS_IMPL_ON_LANES(hypot)
KOKKOS_IMPL_ON_LANES(atan2) KOKKOS_IMPL_ON_LANES(copysign) KOKKOS_IMPL_ON_LANES(fma)
KOKKOS_IMPL_ON_LANES(fmax) KOKKOS_IMPL_ON_LANES(fmin)
// clang-format on
#undef KOKKOS_IMPL_ON_LANES

                                                namespace Experimental {

  template <class T, class Abi>
  basic_simd<T, Abi> condition(const typename basic_simd<T, Abi>::mask_type& mask,
                               const basic_simd<T, Abi>& yes, const basic_simd<T, Abi>& no) {
    return basic_simd<T, Abi>([&](int lane) { return mask[lane] ? yes[lane] : no[lane]; });
  }

  template <class T, class Abi, class Combine = std::plus<>, class = std::invoke_result_t<Combine, T, T>>
  T reduce(const basic_simd<T, Abi>& x, Combine combine = {}) {
    T result = x[0];
    for (int lane = 1; lane < Abi::size; ++lane) result = combine(result, x[lane]);
    return result;
  }
  template <class T, class Abi, class Combine = std::plus<>>
  T reduce(const basic_simd<T, Abi>& x, const typename basic_simd<T, Abi>::mask_type& mask,
           Impl::identity_t<T> identity = 0, Combine combine = {}) {
    return reduce(condition(mask, x, basic_simd<T, Abi>(identity)), combine);
  }
  template <class T, class Abi>
  T reduce_min(const basic_simd<T, Abi>& x,
               const typename basic_simd<T, Abi>::mask_type& mask = basic_simd_mask<T, Abi>(true)) {
    return reduce(x, mask, std::numeric_limits<T>::has_infinity ? infinity_v<T> : finite_max_v<T>,
                  [](T a, T b) { return std::min(a, b); });
  }
  template <class T, class Abi>
  T reduce_max(const basic_simd<T, Abi>& x,
               const typename basic_simd<T, Abi>::mask_type& mask = basic_simd_mask<T, Abi>(true)) {
    return reduce(x, mask, std::numeric_limits<T>::has_infinity ? -infinity_v<T> : finite_min_v<T>,
                  [](T a, T b) { return std::max(a, b); });
  }

  template <class T, class Abi>
  bool any_of(const basic_simd_mask<T, Abi>& mask) {
    bool any = false;
    for (int lane = 0; lane < Abi::size; ++lane) any |= mask[lane];
    return any;
  }
  template <class T, class Abi>
  bool none_of(const basic_simd_mask<T, Abi>& mask) {
    return !any_of(mask);
  }
  template <class T, class Abi>
  bool all_of(const basic_simd_mask<T, Abi>& mask) {
    return none_of(!mask);
  }

  /// The lanes of a value that a mask chooses. The value may be const.
  template <class Mask, class Value>
  class where_expression {
    using Plain = std::remove_const_t<Value>;
    using T = typename Plain::value_type;

  public:
    where_expression(const Mask& mask, Value& value) : mask_(mask), value_(value) {}

    void operator=(const Plain& other) {
      value_ = condition(mask_, other, value_);
    }  // NOLINT(*-assign-operator)
    template <class Flags>
    void copy_from(const T* from, Flags flags) {
      *this = Plain(from, mask_, flags);
    }
    template <class Flags>
    void copy_to(T* to, Flags) const {
      scatter_to(to, basic_simd<int, typename Plain::abi_type>([](int lane) { return lane; }));
    }
    template <class Indices>
    void gather_from(const T* from, const Indices& indices) {
      value_ = Plain([&](int lane) { return mask_[lane] ? from[indices[lane]] : value_[lane]; });
    }
    template <class Indices>
    void scatter_to(T* to, const Indices& indices) const {
      for (int lane = 0; lane < Plain::size; ++lane)
        if (mask_[lane]) to[indices[lane]] = value_[lane];
    }

  private:
    Mask mask_;
    Value& value_;
  };

  template <class Mask, class Value>
  using const_where_expression = where_expression<Mask, const Value>;

  template <class Value, class Mask = typename std::remove_reference_t<Value>::mask_type>
  where_expression<Mask, std::remove_reference_t<Value>> where(const Impl::identity_t<Mask>& mask,
                                                               Value&& value) {
    return {mask, value};
  }

// With a pointer there is no end to check, so the partial forms are the unchecked ones.
#define KOKKOS_IMPL_SIMD_MOVES(kind)                                                                \
  template <class Simd = void, class T, class... Flags>                                             \
  auto simd_##kind##_load(const T* from, simd_flags<Flags...> flags = {}) {                         \
    return std::conditional_t<std::is_void_v<Simd>, simd<T>, Simd>(from, flags);                    \
  }                                                                                                 \
  template <class Simd = void, class T, class Abi, class... Flags>                                  \
  auto simd_##kind##_load(const T* from, const basic_simd_mask<T, Abi>& mask,                       \
                          simd_flags<Flags...> flags = {}) {                                        \
    return basic_simd<T, Abi>(from, mask, flags);                                                   \
  }                                                                                                 \
  template <class T, class Abi, class... Flags>                                                     \
  void simd_##kind##_store(const basic_simd<T, Abi>& x, T* to, simd_flags<Flags...> flags = {}) {   \
    x.copy_to(to, flags);                                                                           \
  }                                                                                                 \
  template <class T, class Abi, class... Flags>                                                     \
  void simd_##kind##_store(const basic_simd<T, Abi>& x, T* to, const basic_simd_mask<T, Abi>& mask, \
                           simd_flags<Flags...> flags = {}) {                                       \
    where(mask, x).copy_to(to, flags);                                                              \
  }
  KOKKOS_IMPL_SIMD_MOVES(unchecked)
  KOKKOS_IMPL_SIMD_MOVES(partial)
#undef KOKKOS_IMPL_SIMD_MOVES

// The source or the destination is a contiguous range. The partial forms also leave out the lanes whose
// indices are outside it. A lane that is left out of a gather is 0.
#define KOKKOS_IMPL_SIMD_PERMUTES(kind, is_checked)                                                      \
  template <class Simd = void, class Range, class Mask, class I, class Abi, class... Flags>              \
  auto kind##_gather_from(Range&& from, const Mask& mask, const basic_simd<I, Abi>& indices,             \
                          simd_flags<Flags...> = {}) {                                                   \
    using T = Impl::remove_cvref_t<decltype(*std::data(from))>;                                          \
    return std::conditional_t<std::is_void_v<Simd>, basic_simd<T, Abi>, Simd>([&](int lane) {            \
      const bool exists = !(is_checked) || static_cast<std::size_t>(indices[lane]) < std::size(from);    \
      return mask[lane] && exists ? std::data(from)[indices[lane]] : T();                                \
    });                                                                                                  \
  }                                                                                                      \
  template <class Simd = void, class Range, class I, class Abi, class... Flags>                          \
  auto kind##_gather_from(Range&& from, const basic_simd<I, Abi>& indices, simd_flags<Flags...> = {}) {  \
    return kind##_gather_from<Simd>(from, basic_simd_mask<I, Abi>(true), indices);                       \
  }                                                                                                      \
  template <class Simd, class Range, class Mask, class I, class Abi, class... Flags>                     \
  void kind##_scatter_to(const Simd& x, Range&& to, const Mask& mask, const basic_simd<I, Abi>& indices, \
                         simd_flags<Flags...> = {}) {                                                    \
    for (int lane = 0; lane < Abi::size; ++lane)                                                         \
      if (mask[lane] && (!(is_checked) || static_cast<std::size_t>(indices[lane]) < std::size(to)))      \
        std::data(to)[indices[lane]] = x[lane];                                                          \
  }                                                                                                      \
  template <class Simd, class Range, class I, class Abi, class... Flags>                                 \
  void kind##_scatter_to(const Simd& x, Range&& to, const basic_simd<I, Abi>& indices,                   \
                         simd_flags<Flags...> = {}) {                                                    \
    kind##_scatter_to(x, to, basic_simd_mask<I, Abi>(true), indices);                                    \
  }
  KOKKOS_IMPL_SIMD_PERMUTES(unchecked, false)
  KOKKOS_IMPL_SIMD_PERMUTES(partial, true)
#undef KOKKOS_IMPL_SIMD_PERMUTES

}  // namespace Experimental

template <class T, class Abi>
Experimental::basic_simd<T, Abi> min(const Experimental::basic_simd<T, Abi>& a,
                                     const Experimental::basic_simd<T, Abi>& b) {
  return Experimental::condition(b < a, b, a);
}
template <class T, class Abi>
Experimental::basic_simd<T, Abi> max(const Experimental::basic_simd<T, Abi>& a,
                                     const Experimental::basic_simd<T, Abi>& b) {
  return Experimental::condition(a < b, b, a);
}

}  // namespace Kokkos
