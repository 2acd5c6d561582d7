// sycl_ext_oneapi_properties: lists whose keys are known at compile time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace sycl::detail {

/// The order of a list's properties, which makes its type the same however it was written.
enum class key_order : int {
  device_image_scope,
  host_access,
  work_group_size,
  work_group_size_hint,
  sub_group_size,
  device_has,
  scratch_size,
  data_placement,
  contiguous_memory,
  full_group,
  alignment
};

template <key_order Order>
struct property_key {
  static constexpr key_order order = Order;
};

template <typename T, typename = void>
inline constexpr bool is_key = false;
template <typename T>
inline constexpr bool is_key<T, std::enable_if_t<std::is_base_of_v<property_key<T::order>, T>>> = true;

template <typename Value, typename = void>
struct key_of {
  using type = void;
};
template <typename Value>
struct key_of<Value, std::void_t<typename Value::key_t>> {
  using type = typename Value::key_t;
};

template <typename... Constants>
struct property_constant {
  /// For a list of sizes.
  constexpr auto operator[](int index) const { return std::array{Constants::value...}[index]; }
};
template <typename T, T Value>
struct property_constant<std::integral_constant<T, Value>> {
  using value_t = T;
  static constexpr T value = Value;
  constexpr T operator[](int /*index*/) const { return Value; }
};

template <typename... Values>
struct unordered_properties : Values... {};

/// The index of the value that moves to the place of `One` when they are sorted.
template <typename One, typename... Values>
constexpr std::size_t sorted_index() {
  constexpr key_order orders[] = {Values::key_t::order...};
  static_assert(((Values::key_t::order == One::key_t::order) + ...) == 1,
                "A list can hold each property only once.");
  int place = 0;
  while (orders[place] != One::key_t::order) ++place;
  std::size_t index = 0;
  while (((Values::key_t::order < orders[index]) + ...) != place) ++index;
  return index;
}

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

/// A property whose value, if it has one, is in its type.
template <typename Key, typename... Constants>
struct property_value : sycl::detail::property_constant<Constants...> {
  using key_t = Key;

  template <typename... Others>
  friend constexpr bool operator==(property_value, property_value<Key, Others...>) {
    return std::is_same_v<property_value, property_value<Key, Others...>>;
  }
  template <typename... Others>
  friend constexpr bool operator!=(property_value a, property_value<Key, Others...> b) {
    return !(a == b);
  }
};

template <typename... Values>
class properties;

template <typename T>
struct is_property_key : std::bool_constant<sycl::detail::is_key<T>> {};
template <typename Key, typename SyclObject>
struct is_property_key_of : std::false_type {};
template <typename T>
struct is_property_value : is_property_key<typename sycl::detail::key_of<T>::type> {};
template <typename T, typename SyclObject>
struct is_property_value_of : is_property_key_of<typename sycl::detail::key_of<T>::type, SyclObject> {};
template <typename T>
struct is_property_list : std::false_type {};
template <typename... Values>
struct is_property_list<properties<Values...>> : std::true_type {};

template <typename T>
inline constexpr bool is_property_key_v = is_property_key<T>::value;
template <typename Key, typename SyclObject>
inline constexpr bool is_property_key_of_v = is_property_key_of<Key, SyclObject>::value;
template <typename T>
inline constexpr bool is_property_value_v = is_property_value<T>::value;
template <typename T, typename SyclObject>
inline constexpr bool is_property_value_of_v = is_property_value_of<T, SyclObject>::value;
template <typename T>
inline constexpr bool is_property_list_v = is_property_list<T>::value;

template <typename... Values>
class properties : Values... {
  template <typename Key, typename First = void, typename... Rest>
  static auto find() {
    static_assert(!std::is_void_v<First>, "The list does not hold this property.");
    if constexpr (std::is_same_v<Key, typename First::key_t>) {
      return static_cast<First*>(nullptr);
    } else {
      return find<Key, Rest...>();
    }
  }
  template <typename Key>
  using value_of = std::remove_pointer_t<decltype(find<Key, Values...>())>;

  template <typename... Given>
  constexpr explicit properties(const sycl::detail::unordered_properties<Given...>& given)
      : Values(given)... {}

public:
  constexpr properties() = default;
  /// In any order.
  template <typename... Given,
            std::enable_if_t<sizeof...(Given) == sizeof...(Values) && (sizeof...(Given) > 0) &&
                                 (is_property_value_v<Given> && ...),
                             int> = 0>
  constexpr properties(Given... given) : properties(sycl::detail::unordered_properties<Given...>{given...}) {}

  template <typename Key>
  static constexpr bool has_property() {
    return (std::is_same_v<Key, typename Values::key_t> || ...);
  }
  template <typename Key, std::enable_if_t<std::is_empty_v<value_of<Key>>, int> = 0>
  static constexpr value_of<Key> get_property() {
    return {};
  }
  template <typename Key, std::enable_if_t<!std::is_empty_v<value_of<Key>>, int> = 0>
  constexpr value_of<Key> get_property() const {
    return *this;
  }
};

template <typename... Given, std::enable_if_t<(is_property_value_v<Given> && ...), int> = 0>
properties(Given...)
    -> properties<__type_pack_element<sycl::detail::sorted_index<Given, Given...>(), Given...>...>;

using empty_properties_t = properties<>;

}  // namespace sycl::ext::oneapi::experimental
