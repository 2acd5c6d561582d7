// Formatted output from kernels. It reaches standard output before the command's event completes.
#pragma once

#include <spoke/api.hpp>
#include <spoke/atomics.hpp>
#include <sycl/detail/element_traits.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/detail/stream_log.hpp>
#include <sycl/nd_item.hpp>
#include <sycl/property_list.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace sycl {

class handler;

enum class stream_manipulator : int {
  flush,
  dec,
  hex,
  oct,
  noshowbase,
  showbase,
  noshowpos,
  showpos,
  endl,
  fixed,
  scientific,
  hexfloat,
  defaultfloat
};

inline constexpr auto flush = stream_manipulator::flush, endl = stream_manipulator::endl;
inline constexpr auto dec = stream_manipulator::dec, hex = stream_manipulator::hex,
                      oct = stream_manipulator::oct;
inline constexpr auto showbase = stream_manipulator::showbase, noshowbase = stream_manipulator::noshowbase;
inline constexpr auto showpos = stream_manipulator::showpos, noshowpos = stream_manipulator::noshowpos;
inline constexpr auto fixed = stream_manipulator::fixed, scientific = stream_manipulator::scientific;
inline constexpr auto hexfloat = stream_manipulator::hexfloat,
                      defaultfloat = stream_manipulator::defaultfloat;

namespace detail {
struct stream_setting {
  stream_item kind;
  int value;
};
}  // namespace detail

constexpr detail::stream_setting setprecision(int precision) {
  return {detail::stream_item::precision, precision};
}
constexpr detail::stream_setting setw(int width) { return {detail::stream_item::width, width}; }

class SPOKE_API stream : detail::compared_by_identity<stream> {
public:
  stream(std::size_t total_buffer_size, std::size_t work_item_buffer_size, handler& group,
         const property_list& = {});

  std::size_t size() const noexcept { return size_; }
  std::size_t get_work_item_buffer_size() const { return work_item_size_; }
  std::size_t get_size() const { return size(); }
  std::size_t get_max_statement_size() const { return get_work_item_buffer_size(); }

  template <typename Property>
  bool has_property() const noexcept {
    return false;
  }
  template <typename Property>
  Property get_property() const {
    detail::throw_missing_property();
  }

private:
  friend detail::backdoor;
  const void* identity() const { return impl_; }

  detail::stream_log* impl_;
  std::size_t size_;
  std::size_t work_item_size_;
};

namespace detail {

inline const stream& append(const stream& out, stream_item kind, std::uint64_t bits) {
  using spoke::atomic_op, spoke::order, spoke::scope;
  stream_log& log = backdoor::impl(out);
  // Testing first keeps the count from wrapping round.
  if (spoke::atomic_apply<atomic_op::load>(&log.count, 0U, order::relaxed, scope::device) > log.capacity)
    return out;
  const std::uint32_t index =
      spoke::atomic_apply<atomic_op::add>(&log.count, 1U, order::relaxed, scope::device);
  const std::size_t work_item =
      linear_index(from_axes<id<3>, __spoke_global_id>(), from_axes<range<3>, __spoke_global_size>());
  if (index < log.capacity) log.entries()[index] = {work_item, kind, bits};
  return out;
}

template <typename T>
const stream& append_list(const stream& out, const T& elements, int count);

}  // namespace detail

inline const stream& operator<<(const stream& out, const char* text) {
  for (;;) {
    std::uint64_t packed = 0;
    for (int shift = 0; shift < 64 && *text != 0; shift += 8)
      packed |= std::uint64_t{static_cast<unsigned char>(*text++)} << shift;
    if (*text == 0) return detail::append(out, detail::stream_item::text, packed);
    detail::append(out, detail::stream_item::text_part, packed);
  }
}

inline const stream& operator<<(const stream& out, const void* pointer) {
  return detail::append(out, detail::stream_item::pointer, reinterpret_cast<std::uintptr_t>(pointer));
}
template <typename T, addrspace Space, access::decorated Decorated>
const stream& operator<<(const stream& out, const multi_ptr<T, Space, Decorated>& pointer) {
  return out << static_cast<const void*>(pointer.get());
}

inline const stream& operator<<(const stream& out, stream_manipulator manipulator) {
  return detail::append(out, detail::stream_item::manipulator, static_cast<int>(manipulator));
}
inline const stream& operator<<(const stream& out, detail::stream_setting setting) {
  return detail::append(out, setting.kind, setting.value);
}

/// Only a plain char is a character, so that int8_t and uint8_t are numbers.
template <typename T, detail::when<detail::is_number<T> || detail::is_index_scalar<T>> = 0>
const stream& operator<<(const stream& out, T x) {
  using kind = detail::stream_item;
  if constexpr (std::is_same_v<T, bool>)
    return out << (x ? "true" : "false");
  else if constexpr (std::is_same_v<T, char>)
    return detail::append(out, kind::text, static_cast<unsigned char>(x));
  else if constexpr (std::is_same_v<T, double>)
    return detail::append(out, kind::float64, __builtin_bit_cast(std::uint64_t, x));
  else if constexpr (detail::is_float<T>)
    return detail::append(out, kind::float32, __builtin_bit_cast(std::uint32_t, static_cast<float>(x)));
  else
    return detail::append(out,
                          std::is_unsigned_v<T> ? kind::unsigned64
                          : sizeof(T) == 8      ? kind::signed64
                                                : kind::signed32,
                          x);
}

template <typename T, detail::when<std::is_same_v<T, ext::oneapi::bfloat16>> = 0>
const stream& operator<<(const stream& out, const T& x) {
  return out << static_cast<float>(x);
}

/// A vec, a swizzle or an marray.
template <typename T, detail::when<!detail::element_layout<T>::is_scalar> = 0>
const stream& operator<<(const stream& out, const T& elements) {
  return detail::append_list(out, elements, detail::element_layout<T>::size);
}
template <int D>
const stream& operator<<(const stream& out, const detail::index_array<D>& index) {
  return detail::append_list(out, index, D);
}

template <int D>
const stream& operator<<(const stream& out, const nd_range<D>& space) {
  return out << "nd_range(global: " << space.get_global_range() << ", local: " << space.get_local_range()
             << ')';
}
template <int D, bool WithOffset>
const stream& operator<<(const stream& out, const item<D, WithOffset>& it) {
  return out << "item(id: " << it.get_id() << ", range: " << it.get_range() << ')';
}
template <int D>
const stream& operator<<(const stream& out, const nd_item<D>& it) {
  return out << "nd_item(global: " << it.get_global_id() << ", local: " << it.get_local_id() << ')';
}
template <int D>
const stream& operator<<(const stream& out, const h_item<D>& it) {
  return out << "h_item(global: " << it.get_global_id() << ", local: " << it.get_local_id() << ')';
}
template <int D>
const stream& operator<<(const stream& out, const group<D>& g) {
  return out << "group(id: " << g.get_group_id() << ", local range: " << g.get_local_range() << ')';
}

template <typename T>
const stream& detail::append_list(const stream& out, const T& elements, int count) {
  for (int i = 0; i < count; ++i) out << (i == 0 ? "{" : ", ") << +elements[i];
  return out << '}';
}

}  // namespace sycl

template <>
struct std::hash<sycl::stream> : sycl::detail::identity_hash {};
