// Property lists whose keys are known at compile time (sycl_ext_oneapi_properties), as launches use them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace sycl::ext::oneapi::experimental {

/// A property whose value, if it has one, is in its type.
template <typename Key, typename... Constants>
struct property_value : Constants... {
  using key_t = Key;

  friend constexpr bool operator==(property_value, property_value) { return true; }
  friend constexpr bool operator!=(property_value, property_value) { return false; }
};

template <typename... Values>
class properties : Values... {
public:
  constexpr properties() = default;
  template <bool HasValues = (sizeof...(Values) > 0), std::enable_if_t<HasValues, int> = 0>
  constexpr properties(Values... values) : Values(values)... {}

  template <typename Key>
  static constexpr bool has_property() {
    return (std::is_same_v<Key, typename Values::key_t> || ...);
  }
  template <typename Key>
  constexpr auto get_property() const {
    static_assert(has_property<Key>(), "The list does not hold this property.");
    return find<Key, Values...>();
  }

private:
  template <typename Key, typename First, typename... Rest>
  constexpr auto find() const {
    if constexpr (std::is_same_v<Key, typename First::key_t>) {
      return static_cast<const First&>(*this);
    } else {
      return find<Key, Rest...>();
    }
  }
};

using empty_properties_t = properties<>;

template <typename T>
struct is_property_list : std::false_type {};
template <typename... Values>
struct is_property_list<properties<Values...>> : std::true_type {};
template <typename T>
inline constexpr bool is_property_list_v = is_property_list<T>::value;

// Properties of a kernel itself. They exist so that a launch_config can refuse them by name; a kernel states
// these sizes with attributes.
struct work_group_size_key {};
template <std::size_t... Sizes>
struct work_group_size_value {
  using key_t = work_group_size_key;
};
template <std::size_t... Sizes>
inline constexpr work_group_size_value<Sizes...> work_group_size{};

struct sub_group_size_key {};
template <std::uint32_t Size>
struct sub_group_size_value {
  using key_t = sub_group_size_key;
};
template <std::uint32_t Size>
inline constexpr sub_group_size_value<Size> sub_group_size{};

}  // namespace sycl::ext::oneapi::experimental
