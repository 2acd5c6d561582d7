// Indexing and iteration, which every kind of accessor shares.
#pragma once

#include <spoke/positional_iterator.hpp>
#include <spoke/subscript.hpp>
#include <sycl/access.hpp>
#include <sycl/atomic.hpp>
#include <sycl/id.hpp>
#include <sycl/item.hpp>
#include <sycl/range.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

namespace sycl::detail {

/// A zero-dimensional accessor is a one-dimensional one with one element.
constexpr int stored_dimensions(int dimensions) { return dimensions == 0 ? 1 : dimensions; }

/// Walks a box of elements that lies inside a larger array, in the array's order.
template <int D>
struct box_offsets {
  range<D> box;
  range<D> array;

  std::size_t operator()(std::size_t position) const {
    return box == array ? position : linear_index(position_of(position, box), array);
  }
};

/// What indexing gives: a reference, or for access_mode::atomic the old atomic class.
template <typename T, access_mode Mode, addrspace Space>
using element_reference =
    std::conditional_t<Mode == access_mode::atomic, atomic<std::remove_const_t<T>, Space>, T&>;

template <typename Reference, addrspace Space, typename T>
Reference refer_to(T* element) {
  if constexpr (std::is_reference_v<Reference>) {
    return *element;
  } else {
    return Reference(multi_ptr<T, Space>(element));
  }
}

template <typename T, int D>
T* named_by(T* element, const id<D>& index, const range<D>& extent) {
  element = spoke::subscripted(element, 0, index[0], extent[0]);
  if constexpr (D > 1) element = spoke::subscripted(element, 1, index[1], extent[1]);
  if constexpr (D > 2) element = spoke::subscripted(element, 2, index[2], extent[2]);
  return element;
}

/// What `accessor[i]` gives when there are more dimensions. `Given` indices have been folded into `linear`.
template <typename T, typename Reference, addrspace Space, int D, int Given>
struct partial_index {
  T* first;
  range<D> array;
  range<D> extent;
  std::size_t linear;
  id<D> given;

  decltype(auto) operator[](std::size_t index) const {
    const std::size_t next = linear * array[Given] + index;
    id<D> so_far = given;
    so_far[Given] = index;
    if constexpr (Given + 1 == D) {
      return refer_to<Reference, Space>(detail::named_by(first + next, so_far, extent));
    } else {
      return partial_index<T, Reference, Space, D, Given + 1>{first, array, extent, next, so_far};
    }
  }
};

/// `Accessor` has `first_element()`, `get_range()`, and `array_range()` for the array that it lies in.
template <typename Accessor, typename T, int Dimensions, access_mode Mode, addrspace Space>
class element_view {
  static_assert(Dimensions >= 0 && Dimensions <= 3, "An accessor has from 0 to 3 dimensions.");
  static constexpr int D = stored_dimensions(Dimensions);
  using indexed = element_reference<T, Mode, Space>;
  template <typename U>
  using iterator_to = std::conditional_t<D == 1, U*, spoke::positional_iterator<U, box_offsets<D>>>;

public:
  using value_type = T;
  using reference = T&;
  using const_reference = const T&;
  using iterator = iterator_to<T>;
  using const_iterator = iterator_to<const T>;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;
  using difference_type = std::ptrdiff_t;
  using size_type = std::size_t;

  size_type size() const noexcept { return self().get_range().size(); }
  size_type byte_size() const noexcept { return size() * sizeof(T); }
  size_type max_size() const noexcept { return PTRDIFF_MAX / sizeof(T); }
  bool empty() const noexcept { return size() == 0; }
  std::size_t get_count() const noexcept { return size(); }
  std::size_t get_size() const noexcept { return byte_size(); }

  operator conversion_if<Dimensions == 0, indexed>() const { return refer_to<indexed, Space>(first()); }

  /// In one dimension, numbers and items convert to an id.
  template <int N = Dimensions, when<(N > 0)> = 0>
  indexed operator[](id<D> index) const {
    return refer_to<indexed, Space>(
        detail::named_by(first() + linear_index(index, self().array_range()), index, self().get_range()));
  }
  template <typename Index, when<Dimensions == 1 && std::is_convertible_v<const Index&, std::size_t> &&
                                 !std::is_same_v<Index, id<1>>> = 0>
  indexed operator[](const Index& index) const {
    const auto position = static_cast<std::size_t>(index);
    return refer_to<indexed, Space>(
        spoke::subscripted(first() + position, 0, position, self().get_range()[0]));
  }
  template <int N = Dimensions, when<(N > 1)> = 0>
  partial_index<T, indexed, Space, D, 1> operator[](std::size_t index) const {
    id<D> given;
    given[0] = index;
    return {first(), self().array_range(), self().get_range(), index, given};
  }

  iterator begin() const noexcept { return at(0); }
  iterator end() const noexcept { return at(size()); }
  const_iterator cbegin() const noexcept { return begin(); }
  const_iterator cend() const noexcept { return end(); }
  reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const noexcept { return const_reverse_iterator(cend()); }
  const_reverse_iterator crend() const noexcept { return const_reverse_iterator(cbegin()); }

  void swap(Accessor& other) { std::swap(static_cast<Accessor&>(*this), other); }

private:
  const Accessor& self() const { return static_cast<const Accessor&>(*this); }
  T* first() const { return self().first_element(); }

  iterator at(std::size_t position) const {
    if constexpr (D == 1) {
      return first() + position;
    } else {
      return iterator(first(), {self().get_range(), self().array_range()}, position);
    }
  }
};

}  // namespace sycl::detail

/// Lets a zero-dimensional accessor be assigned its element's value.
#define SPOKE_ELEMENT_ASSIGNMENT(Accessor, T, Dimensions)                                        \
  template <int N = Dimensions, ::sycl::detail::when<N == 0 && !std::is_const_v<T>> = 0>         \
  const Accessor& operator=(const std::remove_const_t<T>& value) const { /* NOLINT(*-assign*) */ \
    *this->begin() = value;                                                                      \
    return *this;                                                                                \
  }
