// C++20's span, for C++17.
#pragma once

#include <sycl/detail/index_array.hpp>

#include <array>
#include <cstddef>
#include <iterator>
#include <type_traits>

namespace sycl {

inline constexpr std::size_t dynamic_extent = static_cast<std::size_t>(-1);

template <typename T, std::size_t Extent = dynamic_extent>
class span {
  template <typename Range>
  using element_in = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;
  template <typename U>
  static constexpr bool can_view = std::is_convertible_v<U (*)[], T (*)[]>;

public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using const_pointer = const T*;
  using reference = T&;
  using const_reference = const T&;
  using iterator = T*;
  using reverse_iterator = std::reverse_iterator<iterator>;
  static constexpr size_type extent = Extent;

  template <size_type E = Extent, detail::when<E == 0 || E == dynamic_extent> = 0>
  constexpr span() noexcept {}
  constexpr span(T* first, size_type count) noexcept : data_(first), size_(count) {}
  template <typename End, detail::when<std::is_convertible_v<End*, const T*>> = 0>
  constexpr span(T* first, End* last) noexcept : span(first, last - first) {}
  /// From an array, a contiguous container or another span.
  template <typename Range, detail::when<can_view<element_in<Range>>> = 0>
  constexpr span(Range&& elements) noexcept  // NOLINT(bugprone-forwarding-reference-overload): it copies too
      : span(std::data(elements), std::size(elements)) {}

  constexpr T* data() const noexcept { return data_; }
  constexpr size_type size() const noexcept { return Extent == dynamic_extent ? size_ : Extent; }
  constexpr size_type size_bytes() const noexcept { return size() * sizeof(T); }
  [[nodiscard]] constexpr bool empty() const noexcept { return size() == 0; }

  constexpr T& operator[](size_type index) const noexcept { return data_[index]; }
  constexpr T& front() const noexcept { return *data_; }
  constexpr T& back() const noexcept { return data_[size() - 1]; }
  constexpr iterator begin() const noexcept { return data_; }
  constexpr iterator end() const noexcept { return data_ + size(); }
  constexpr reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }

  constexpr span<T> first(size_type count) const noexcept { return {data_, count}; }
  constexpr span<T> last(size_type count) const noexcept { return {end() - count, count}; }
  constexpr span<T> subspan(size_type offset, size_type count = dynamic_extent) const noexcept {
    return {data_ + offset, count == dynamic_extent ? size() - offset : count};
  }
  template <size_type Count>
  constexpr span<T, Count> first() const noexcept {
    return first(Count);
  }
  template <size_type Count>
  constexpr span<T, Count> last() const noexcept {
    return last(Count);
  }
  template <size_type Offset, size_type Count = dynamic_extent>
  constexpr span<T, Count == dynamic_extent && Extent != dynamic_extent ? Extent - Offset : Count> subspan()
      const noexcept {
    return subspan(Offset, Count);
  }

private:
  T* data_ = nullptr;
  size_type size_ = 0;
};

template <typename T, typename SizeOrEnd>
span(T*, SizeOrEnd) -> span<T>;
template <typename T, std::size_t N>
span(T (&)[N]) -> span<T, N>;
template <typename T, std::size_t N>
span(std::array<T, N>&) -> span<T, N>;
template <typename T, std::size_t N>
span(const std::array<T, N>&) -> span<const T, N>;
template <typename Range>
span(Range&&) -> span<std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>>;

template <typename T, std::size_t Extent>
span<const std::byte, Extent == dynamic_extent ? Extent : Extent * sizeof(T)> as_bytes(
    span<T, Extent> s) noexcept {
  return {reinterpret_cast<const std::byte*>(s.data()), s.size_bytes()};
}
template <typename T, std::size_t Extent>
span<std::byte, Extent == dynamic_extent ? Extent : Extent * sizeof(T)> as_writable_bytes(
    span<T, Extent> s) noexcept {
  return {reinterpret_cast<std::byte*>(s.data()), s.size_bytes()};
}

}  // namespace sycl
