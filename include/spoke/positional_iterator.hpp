// A random-access iterator over elements that need not lie side by side.
#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace spoke {

/// `Offsets` turns a position in the sequence into a distance from its first element.
template <typename T, typename Offsets>
class positional_iterator {
  using self = positional_iterator;

public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using reference = T&;

  positional_iterator() = default;
  positional_iterator(T* first, Offsets offsets, difference_type position)
      : first_(first), offsets_(offsets), position_(position) {}
  operator positional_iterator<const T, Offsets>() const { return {first_, offsets_, position_}; }

  reference operator[](difference_type n) const { return first_[offsets_(position_ + n)]; }
  reference operator*() const { return (*this)[0]; }
  pointer operator->() const { return &**this; }

  self& operator+=(difference_type n) {
    position_ += n;
    return *this;
  }
  self& operator-=(difference_type n) { return *this += -n; }
  self& operator++() { return *this += 1; }
  self& operator--() { return *this -= 1; }
  self operator++(int) { return ++*this - 1; }
  self operator--(int) { return --*this + 1; }
  friend self operator+(self it, difference_type n) { return it += n; }
  friend self operator+(difference_type n, self it) { return it += n; }
  friend self operator-(self it, difference_type n) { return it -= n; }

  friend difference_type operator-(const self& a, const self& b) { return a.position_ - b.position_; }
  friend bool operator==(const self& a, const self& b) { return a - b == 0; }
  friend bool operator!=(const self& a, const self& b) { return a - b != 0; }
  friend bool operator<(const self& a, const self& b) { return a - b < 0; }
  friend bool operator>(const self& a, const self& b) { return a - b > 0; }
  friend bool operator<=(const self& a, const self& b) { return a - b <= 0; }
  friend bool operator>=(const self& a, const self& b) { return a - b >= 0; }

private:
  T* first_ = nullptr;
  Offsets offsets_;
  difference_type position_ = 0;
};

}  // namespace spoke
