// Iterators over a View of rank 1.
#pragma once

#include <kokkos/detail/view.hpp>

#include <iterator>

namespace Kokkos {
namespace Impl {

template <class T>
class Iterator {
public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using reference = T&;

  Iterator() = default;
  Iterator(T* data, difference_type stride, difference_type position)
      : data_(data), stride_(stride), position_(position) {}
  operator Iterator<const T>() const { return {data_, stride_, position_}; }

  T& operator[](difference_type n) const { return data_[(position_ + n) * stride_]; }
  T& operator*() const { return (*this)[0]; }
  T* operator->() const { return &**this; }

  Iterator operator+(difference_type n) const { return {data_, stride_, position_ + n}; }
  Iterator operator-(difference_type n) const { return *this + -n; }
  friend Iterator operator+(difference_type n, const Iterator& i) { return i + n; }
  Iterator& operator+=(difference_type n) { return *this = *this + n; }
  Iterator& operator-=(difference_type n) { return *this += -n; }
  Iterator& operator++() { return *this += 1; }
  Iterator& operator--() { return *this -= 1; }
  Iterator operator++(int) { return ++*this - 1; }
  Iterator operator--(int) { return --*this + 1; }

  friend difference_type operator-(const Iterator& a, const Iterator& b) { return a.position_ - b.position_; }
  friend bool operator==(const Iterator& a, const Iterator& b) { return a - b == 0; }
  friend bool operator!=(const Iterator& a, const Iterator& b) { return a - b != 0; }
  friend bool operator<(const Iterator& a, const Iterator& b) { return a - b < 0; }
  friend bool operator>(const Iterator& a, const Iterator& b) { return a - b > 0; }
  friend bool operator<=(const Iterator& a, const Iterator& b) { return a - b <= 0; }
  friend bool operator>=(const Iterator& a, const Iterator& b) { return a - b >= 0; }

private:
  T* data_ = nullptr;
  difference_type stride_ = 1;
  difference_type position_ = 0;
};

}  // namespace Impl

namespace Experimental {

template <class... Properties>
Impl::Iterator<typename ViewTraits<Properties...>::value_type> begin(const View<Properties...>& view) {
  static_assert(ViewTraits<Properties...>::rank == 1, "Only a View of rank 1 has iterators.");
  return {view.data(), static_cast<std::ptrdiff_t>(view.stride(0)), 0};
}
template <class... Properties>
auto end(const View<Properties...>& view) {
  return Experimental::begin(view) + view.extent(0);
}
template <class... Properties>
Impl::Iterator<typename ViewTraits<Properties...>::const_value_type> cbegin(const View<Properties...>& view) {
  return Experimental::begin(view);
}
template <class... Properties>
auto cend(const View<Properties...>& view) {
  return Experimental::cbegin(view) + view.extent(0);
}

using std::distance;
using std::iter_swap;

}  // namespace Experimental
}  // namespace Kokkos
