// sycl_ext_oneapi_sub_group_mask: a bit for each work-item of a sub-group.
#pragma once

#include <sycl/id.hpp>
#include <sycl/marray.hpp>
#include <sycl/sub_group.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace sycl::ext::oneapi {

class sub_group_mask {
public:
  static constexpr std::size_t max_bits = spoke::max_sub_group_width;

  class reference {
  public:
    reference(sub_group_mask& mask, std::size_t index) noexcept : mask_(mask), index_(index) {}
    reference(const reference&) = default;
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns the bit
    reference& operator=(const reference& other) noexcept { return *this = static_cast<bool>(other); }
    reference& operator=(bool value) noexcept {
      mask_.set(index_, value);
      return *this;
    }
    operator bool() const noexcept { return mask_.test(index_); }
    bool operator~() const noexcept { return !mask_.test(index_); }
    reference& flip() noexcept { return *this = ~*this; }

  private:
    sub_group_mask& mask_;
    std::size_t index_;
  };

  sub_group_mask(sycl::detail::internal_t, spoke::lane_bits bits, std::uint32_t size) noexcept
      : bits_(bits), size_(size) {}

  std::uint32_t size() const noexcept { return size_; }
  std::uint32_t count() const noexcept { return __builtin_popcountg(bits_); }
  bool test(id<1> index) const noexcept { return (bits_ & bit(index)) != 0; }
  bool operator[](id<1> index) const noexcept { return test(index); }
  reference operator[](id<1> index) noexcept { return {*this, index}; }
  bool all() const noexcept { return bits_ == valid(); }
  bool any() const noexcept { return bits_ != 0; }
  bool none() const noexcept { return bits_ == 0; }
  id<1> find_low() const noexcept { return none() ? size_ : __builtin_ctz(bits_); }
  id<1> find_high() const noexcept { return none() ? size_ : 31 - __builtin_clz(bits_); }

  /// `T` is an integer or an marray of integers.
  template <typename T>
  void extract_bits(T& out, id<1> position = 0) const noexcept {
    out = sycl::detail::generate<T>([&](int i) { return (*this >> (position + i * element_bits<T>)).bits_; });
  }
  template <typename T>
  void insert_bits(const T& in, id<1> position = 0) noexcept {
    for (std::size_t i = 0; i < sizeof(T) * 8 && position + i < size_; ++i) {
      const auto element = sycl::detail::element_at<std::uint64_t>(in, static_cast<int>(i / element_bits<T>));
      set(position + i, (element >> i % element_bits<T> & 1) != 0);
    }
  }

  void set() noexcept { bits_ = valid(); }
  void set(id<1> index, bool value = true) noexcept {
    bits_ = value ? bits_ | bit(index) : bits_ & ~bit(index);
  }
  void reset() noexcept { bits_ = 0; }
  void reset(id<1> index) noexcept { set(index, false); }
  void reset_low() noexcept { reset(find_low()); }
  void reset_high() noexcept { reset(find_high()); }
  void flip() noexcept { bits_ ^= valid(); }
  void flip(id<1> index) noexcept { bits_ ^= bit(index); }

  bool operator==(const sub_group_mask& other) const noexcept { return bits_ == other.bits_; }
  bool operator!=(const sub_group_mask& other) const noexcept { return bits_ != other.bits_; }
  sub_group_mask operator~() const noexcept { return with(~bits_); }
  sub_group_mask operator&(const sub_group_mask& other) const noexcept { return with(bits_ & other.bits_); }
  sub_group_mask operator|(const sub_group_mask& other) const noexcept { return with(bits_ | other.bits_); }
  sub_group_mask operator^(const sub_group_mask& other) const noexcept { return with(bits_ ^ other.bits_); }
  sub_group_mask operator<<(std::size_t n) const noexcept { return with(n < max_bits ? bits_ << n : 0); }
  sub_group_mask operator>>(std::size_t n) const noexcept { return with(n < max_bits ? bits_ >> n : 0); }
  sub_group_mask& operator&=(const sub_group_mask& other) noexcept { return *this = *this & other; }
  sub_group_mask& operator|=(const sub_group_mask& other) noexcept { return *this = *this | other; }
  sub_group_mask& operator^=(const sub_group_mask& other) noexcept { return *this = *this ^ other; }
  sub_group_mask& operator<<=(std::size_t n) noexcept { return *this = *this << n; }
  sub_group_mask& operator>>=(std::size_t n) noexcept { return *this = *this >> n; }

private:
  template <typename T>
  static constexpr std::size_t element_bits = 8 * sizeof(sycl::detail::element_of<T>);

  spoke::lane_bits valid() const noexcept {
    return ~spoke::lane_bits{} >> (8 * sizeof(spoke::lane_bits) - size_);
  }
  spoke::lane_bits bit(std::size_t index) const noexcept {
    return index < size_ ? spoke::lane_bits{1} << index : 0;
  }
  sub_group_mask with(spoke::lane_bits bits) const noexcept {
    return {sycl::detail::internal, bits & valid(), size_};
  }

  spoke::lane_bits bits_;
  std::uint32_t size_;
};

inline sub_group_mask group_ballot(sycl::sub_group, bool predicate = true) noexcept {
  return {sycl::detail::internal, spoke::ballot(predicate), __spoke_sub_group_width()};
}

}  // namespace sycl::ext::oneapi
