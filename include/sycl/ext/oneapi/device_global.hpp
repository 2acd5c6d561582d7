// sycl_ext_oneapi_device_global: a variable with one copy on each device. Only kernels may touch its value;
// the host uses the copy and memcpy members of handler and queue.
#pragma once

#include <spoke/variables.hpp>
#include <sycl/ext/oneapi/properties.hpp>
#include <sycl/multi_ptr.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace sycl::ext::oneapi::experimental {

// Hints for other compilers. Here they change nothing.
struct device_image_scope_key : sycl::detail::property_key<sycl::detail::key_order::device_image_scope> {
  using value_t = property_value<device_image_scope_key>;
};
inline constexpr device_image_scope_key::value_t device_image_scope{};

enum class host_access_enum : int { read, write, read_write, none };
struct host_access_key : sycl::detail::property_key<sycl::detail::key_order::host_access> {
  template <host_access_enum Access>
  using value_t = property_value<host_access_key, std::integral_constant<host_access_enum, Access>>;
};
template <host_access_enum Access>
inline constexpr host_access_key::value_t<Access> host_access{};
inline constexpr auto host_access_read = host_access<host_access_enum::read>;
inline constexpr auto host_access_write = host_access<host_access_enum::write>;
inline constexpr auto host_access_read_write = host_access<host_access_enum::read_write>;
inline constexpr auto host_access_none = host_access<host_access_enum::none>;

template <typename T, typename PropertyListT = empty_properties_t>
class device_global {
  static_assert(std::is_trivially_destructible_v<T>,
                "A device_global is never destroyed, so its type must not need that.");

public:
  using element_type = std::remove_extent_t<T>;

  device_global() = default;
  template <typename First, typename... Rest>
  constexpr explicit device_global(First first, Rest... rest) : value_{first, rest...} {}
  device_global(const device_global&) = delete;
  device_global& operator=(const device_global&) = delete;

  T& get() noexcept { return value_; }
  const T& get() const noexcept { return value_; }
  operator T&() noexcept { return value_; }
  operator const T&() const noexcept { return value_; }

  template <access::decorated IsDecorated>
  global_ptr<T, IsDecorated> get_multi_ptr() noexcept {
    return global_ptr<T, IsDecorated>(&get());
  }
  template <access::decorated IsDecorated>
  global_ptr<const T, IsDecorated> get_multi_ptr() const noexcept {
    return global_ptr<const T, IsDecorated>(&get());
  }

  device_global& operator=(const T& value) noexcept {
    value_ = value;
    return *this;
  }

  template <typename U = T>
  auto operator[](std::ptrdiff_t index) noexcept -> decltype(std::declval<U&>()[index]) {
    return get()[index];
  }
  template <typename U = T>
  auto operator[](std::ptrdiff_t index) const noexcept -> decltype(std::declval<const U&>()[index]) {
    return get()[index];
  }
  T& operator->() noexcept { return value_; }
  const T& operator->() const noexcept { return value_; }

  template <typename Key>
  static constexpr bool has_property() {
    return PropertyListT::template has_property<Key>();
  }
  template <typename Key>
  static constexpr auto get_property() {
    return PropertyListT::template get_property<Key>();
  }

private:
  /// Mutable, so that Clang never takes the initial value of a const variable for the current one.
  mutable std::remove_const_t<T> value_{};
  spoke::device_variable mark_{};
};

template <typename T, typename PropertyListT>
struct is_property_key_of<device_image_scope_key, device_global<T, PropertyListT>> : std::true_type {};
template <typename T, typename PropertyListT>
struct is_property_key_of<host_access_key, device_global<T, PropertyListT>> : std::true_type {};

}  // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

using ext::oneapi::experimental::device_global;

template <typename T>
inline constexpr std::size_t element_count = sizeof(T) / sizeof(std::remove_all_extents_t<T>);

}  // namespace sycl::detail
