// Kokkos::vector, deprecated but still in use: a DualView that grows like a std::vector. Its elements are the
// host's.
#pragma once

#include <kokkos/Kokkos_DualView.hpp>

namespace Kokkos {

template <class T, class Space = void>
class vector : public DualView<T*, LayoutLeft, Space> {
  using Base = DualView<T*, LayoutLeft, Space>;

public:
  using value_type = T;
  using pointer = T*;
  using const_pointer = const T*;
  using reference = T&;
  using const_reference = const T&;
  using iterator = T*;
  using const_iterator = const T*;
  using size_type = std::size_t;

  vector() = default;
  vector(size_type size, const T& value = T()) : Base("Vector", size) { assign(size, value); }

  T& operator[](size_type i) const { return data()[i]; }
  T& operator()(size_type i) const { return data()[i]; }
  T& front() const { return *begin(); }
  T& back() const { return end()[-1]; }
  T* data() const { return this->h_view.data(); }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  size_type size() const { return size_; }
  bool empty() const { return size_ == 0; }

  void reserve(size_type size) {
    if (size <= this->span()) return;
    const bool device_is_newer = this->need_sync_host();
    if (!device_is_newer) on_host();
    Base::resize(size);
    device_is_newer ? this->sync_host() : this->sync_device();
  }
  void resize(size_type size) {
    if (size > this->span()) reserve(size + static_cast<size_type>(extra_ * size));
    size_ = size;
  }
  /// The share of its size that `resize` reserves beyond it.
  void set_overallocation(float extra) { extra_ = extra; }
  void resize(size_type size, const T& value) { assign(size, value); }
  // Values are copied, because they may be elements that growing frees.
  void assign(size_type size, T value) {
    resize(size);
    deep_copy(this->h_view, value);
    host_to_device();
  }
  void push_back(T value) {
    if (size_ == this->span()) reserve(2 * size_ + 1);
    data()[size_++] = value;
  }
  template <class Iterator, Impl::when<!std::is_integral_v<Iterator>> = 0>
  T* insert(T* place, Iterator first, Iterator last) {
    const std::ptrdiff_t position = place - begin();
    const std::vector<T> values(first, last);
    for (const T& value : values) push_back(value);
    std::rotate(begin() + position, end() - values.size(), end());
    return begin() + position;
  }
  T* insert(T* place, size_type count, const T& value) {
    const std::vector<T> values(count, value);
    return insert(place, values.begin(), values.end());
  }
  T* insert(T* place, const T& value) { return insert(place, 1, value); }
  /// The elements must be sorted.
  T* find(const T& value) const {
    T* const found = std::lower_bound(begin(), end(), value);
    return found != end() && *found == value ? found : end();
  }
  void pop_back() { --size_; }
  void clear() { size_ = 0; }

  void device_to_host() { deep_copy(this->h_view, this->d_view); }
  void host_to_device() const { deep_copy(this->d_view, this->h_view); }
  void on_host() { this->modify_host(); }
  void on_device() { this->modify_device(); }

private:
  size_type size_ = 0;
  float extra_ = 0;
};

}  // namespace Kokkos
