// Array, pair, Timer and other small things that the standard library has under other names.
#pragma once

#include <kokkos/Kokkos_Macros.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace Kokkos {

template <class T = void, std::size_t N = KOKKOS_INVALID_INDEX, class Proxy = void>
struct Array {
  using value_type = T;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using reference = T&;
  using const_reference = const T&;
  using pointer = T*;
  using const_pointer = const T*;

  struct Nothing {};
  /// Public, so that this is an aggregate.
  std::conditional_t<N == 0, Nothing, T[N == 0 ? 1 : N]> impl_elements;

  static constexpr size_type size() noexcept { return N; }
  static constexpr size_type max_size() noexcept { return N; }
  static constexpr bool empty() noexcept { return N == 0; }

  constexpr T* data() noexcept { return const_cast<T*>(std::as_const(*this).data()); }
  constexpr const T* data() const noexcept {
    if constexpr (N == 0)
      return nullptr;
    else
      return impl_elements;
  }
  template <class Index>
  constexpr T& operator[](const Index& i) {
    return data()[static_cast<std::size_t>(i)];
  }
  template <class Index>
  constexpr const T& operator[](const Index& i) const {
    return data()[static_cast<std::size_t>(i)];
  }

  constexpr T* begin() noexcept { return data(); }
  constexpr T* end() noexcept { return data() + N; }
  constexpr const T* begin() const noexcept { return data(); }
  constexpr const T* end() const noexcept { return data() + N; }
  constexpr const T* cbegin() const noexcept { return begin(); }
  constexpr const T* cend() const noexcept { return end(); }

  friend constexpr bool operator==(const Array& a, const Array& b) {
    for (std::size_t i = 0; i != N; ++i)
      if (!(a[i] == b[i])) return false;
    return true;
  }
  friend constexpr bool operator!=(const Array& a, const Array& b) { return !(a == b); }
};

template <>
struct Array<> {
  struct contiguous {};
  struct strided {};
};

/// With `Array<>::contiguous` or `Array<>::strided`, it refers to elements that are elsewhere.
template <class T, class Proxy>
struct Array<T, KOKKOS_INVALID_INDEX, Proxy> {
  using value_type = T;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using reference = T&;
  using const_reference = const T&;
  using pointer = T*;
  using const_pointer = const T*;

  constexpr Array(T* data, size_type size, size_type stride = 1)
      : data_(data), size_(size), stride_(std::is_same_v<Proxy, Array<>::strided> ? stride : 1) {}
  Array(const Array&) = delete;

  // Assignment copies the elements that both sides have.
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): each element is assigned to itself.
  constexpr Array& operator=(const Array& other) { return operator= <KOKKOS_INVALID_INDEX, Proxy>(other); }
  template <std::size_t N, class OtherProxy>
  constexpr Array& operator=(const Array<T, N, OtherProxy>& other) {
    for (size_type i = 0; i < size_ && i < other.size(); ++i) (*this)[i] = other[i];
    return *this;
  }

  constexpr size_type size() const { return size_; }
  constexpr size_type max_size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T* data() const { return data_; }
  template <class Index>
  constexpr T& operator[](const Index& i) const {
    return data_[static_cast<size_type>(i) * stride_];
  }

private:
  T* data_;
  size_type size_;
  size_type stride_;
};

template <class T, class... Rest>
Array(T, Rest...) -> Array<T, 1 + sizeof...(Rest)>;

template <class T, std::size_t N>
constexpr T* begin(Array<T, N>& array) noexcept {
  return array.data();
}
template <class T, std::size_t N>
constexpr const T* begin(const Array<T, N>& array) noexcept {
  return array.data();
}
template <class T, std::size_t N>
constexpr T* end(Array<T, N>& array) noexcept {
  return array.data() + N;
}
template <class T, std::size_t N>
constexpr const T* end(const Array<T, N>& array) noexcept {
  return array.data() + N;
}
template <std::size_t I, class T, std::size_t N>
constexpr T& get(Array<T, N>& array) {
  return array[I];
}
template <std::size_t I, class T, std::size_t N>
constexpr const T& get(const Array<T, N>& array) {
  return array[I];
}
template <std::size_t I, class T, std::size_t N>
constexpr T&& get(Array<T, N>&& array) {
  return std::move(array[I]);
}

template <class T, std::size_t N>
constexpr Array<std::remove_cv_t<T>, N> to_array(T (&values)[N]) {
  Array<std::remove_cv_t<T>, N> array{};
  for (std::size_t i = 0; i < N; ++i) array[i] = values[i];
  return array;
}
template <class T, std::size_t N>
constexpr auto to_array(T (&&values)[N]) {
  return Kokkos::to_array(values);
}

template <class First, class Second>
struct pair {
  using first_type = First;
  using second_type = Second;

  First first;
  Second second;

  pair() = default;
  constexpr pair(const First& a, const Second& b) : first(a), second(b) {}
  template <class A, class B>
  constexpr pair(const pair<A, B>& other) : first(other.first), second(other.second) {}
  template <class A, class B>
  constexpr pair(const std::pair<A, B>& other) : first(other.first), second(other.second) {}

  template <class A, class B>
  constexpr pair& operator=(const pair<A, B>& other) {
    first = other.first;
    second = other.second;
    return *this;
  }

  std::pair<First, Second> to_std_pair() const { return {first, second}; }

  friend constexpr bool operator==(const pair& a, const pair& b) {
    return a.first == b.first && a.second == b.second;
  }
  friend constexpr bool operator<(const pair& a, const pair& b) {
    return a.first < b.first || (!(b.first < a.first) && a.second < b.second);
  }
  friend constexpr bool operator!=(const pair& a, const pair& b) { return !(a == b); }
  friend constexpr bool operator>(const pair& a, const pair& b) { return b < a; }
  friend constexpr bool operator<=(const pair& a, const pair& b) { return !(b < a); }
  friend constexpr bool operator>=(const pair& a, const pair& b) { return !(a < b); }
};

template <class First, class Second>
pair(First, Second) -> pair<First, Second>;

template <class First, class Second>
constexpr pair<First, Second> make_pair(First first, Second second) {
  return {first, second};
}
template <class First, class Second>
constexpr pair<First&, Second&> tie(First& first, Second& second) {
  return {first, second};
}

using std::clamp;
using std::max;
using std::min;

template <class T, class... Compare>
constexpr pair<const T&, const T&> minmax(const T& a, const T& b, Compare... compare) {
  const auto ordered = std::minmax(a, b, compare...);
  return {ordered.first, ordered.second};
}
template <class T, class... Compare>
constexpr pair<T, T> minmax(std::initializer_list<T> values, Compare... compare) {
  return std::minmax(values, compare...);
}

template <class T>
constexpr void kokkos_swap(T& a, T& b) {
  if constexpr (std::is_array_v<T>) {
    for (std::size_t i = 0; i < std::extent_v<T>; ++i) kokkos_swap(a[i], b[i]);
  } else {
    T old = std::move(a);
    a = std::move(b);
    b = std::move(old);
  }
}

template <class T, std::size_t N>
constexpr void kokkos_swap(Array<T, N>& a, Array<T, N>& b) {
  for (std::size_t i = 0; i != N; ++i) kokkos_swap(a[i], b[i]);
}

class Timer {
public:
  Timer() = default;
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  void reset() { start_ = Clock::now(); }
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// The detection idiom of the Library Fundamentals TS.

struct nonesuch {
  explicit nonesuch() = delete;
  nonesuch(const nonesuch&) = delete;
  ~nonesuch() = delete;
};

namespace Impl {

template <class Default, class Void, template <class...> class Expression, class... Arguments>
struct Detector {
  using value_t = std::false_type;
  using type = Default;
};
template <class Default, template <class...> class Expression, class... Arguments>
struct Detector<Default, std::void_t<Expression<Arguments...>>, Expression, Arguments...> {
  using value_t = std::true_type;
  using type = Expression<Arguments...>;
};

template <bool Condition>
using when = std::enable_if_t<Condition, int>;

template <class T>
struct Identity {
  using type = T;
};
/// Keeps a parameter out of template argument deduction.
template <class T>
using identity_t = typename Identity<T>::type;

template <class T>
using remove_cvref_t = std::remove_cv_t<std::remove_reference_t<T>>;

/// The first of `Candidates` that passes `Test`, or else `Default`.
template <template <class> class Test, class Default, class... Candidates>
struct Pick : Identity<Default> {};
template <template <class> class Test, class Default, class First, class... Rest>
struct Pick<Test, Default, First, Rest...>
    : std::conditional_t<Test<First>::value, Identity<First>, Pick<Test, Default, Rest...>> {};
template <template <class> class Test, class Default, class... Candidates>
using pick_t = typename Pick<Test, Default, Candidates...>::type;

template <class T, class... Candidates>
inline constexpr bool is_one_of = (std::is_same_v<T, Candidates> || ...);

}  // namespace Impl

template <template <class...> class Expression, class... Arguments>
using is_detected = typename Impl::Detector<nonesuch, void, Expression, Arguments...>::value_t;
template <template <class...> class Expression, class... Arguments>
inline constexpr bool is_detected_v = is_detected<Expression, Arguments...>::value;
template <class Default, template <class...> class Expression, class... Arguments>
using detected_or_t = typename Impl::Detector<Default, void, Expression, Arguments...>::type;
template <template <class...> class Expression, class... Arguments>
using detected_t = detected_or_t<nonesuch, Expression, Arguments...>;
template <class Default, template <class...> class Expression, class... Arguments>
using detected_or = Impl::Detector<Default, void, Expression, Arguments...>;
template <class Expected, template <class...> class Expression, class... Arguments>
using is_detected_exact = std::is_same<Expected, detected_t<Expression, Arguments...>>;
template <class Expected, template <class...> class Expression, class... Arguments>
inline constexpr bool is_detected_exact_v = is_detected_exact<Expected, Expression, Arguments...>::value;
template <class To, template <class...> class Expression, class... Arguments>
using is_detected_convertible = std::is_convertible<detected_t<Expression, Arguments...>, To>;
template <class To, template <class...> class Expression, class... Arguments>
inline constexpr bool is_detected_convertible_v =
    is_detected_convertible<To, Expression, Arguments...>::value;

}  // namespace Kokkos

template <class T, std::size_t N>
struct std::tuple_size<Kokkos::Array<T, N>> : std::integral_constant<std::size_t, N> {};
template <std::size_t I, class T, std::size_t N>
struct std::tuple_element<I, Kokkos::Array<T, N>> {
  using type = T;
};
