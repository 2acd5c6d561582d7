// sycl_ext_oneapi_kernel_properties: a kernel's attributes, given at its launch or by a member of its class.
#pragma once

#include <spoke/command_group.hpp>
#include <sycl/attributes.hpp>
#include <sycl/ext/oneapi/properties.hpp>
#include <sycl/ext/oneapi/work_group_scratch_memory.hpp>

namespace sycl::ext::oneapi::experimental {

struct work_group_size_key : sycl::detail::property_key<sycl::detail::key_order::work_group_size> {
  template <std::size_t... Values>
  using value_t = property_value<work_group_size_key, std::integral_constant<std::size_t, Values>...>;
};
template <std::size_t... Values>
inline constexpr work_group_size_key::value_t<Values...> work_group_size{};

struct work_group_size_hint_key : sycl::detail::property_key<sycl::detail::key_order::work_group_size_hint> {
  template <std::size_t... Values>
  using value_t = property_value<work_group_size_hint_key, std::integral_constant<std::size_t, Values>...>;
};
template <std::size_t... Values>
inline constexpr work_group_size_hint_key::value_t<Values...> work_group_size_hint{};

struct sub_group_size_key : sycl::detail::property_key<sycl::detail::key_order::sub_group_size> {
  template <std::uint32_t Values>
  using value_t = property_value<sub_group_size_key, std::integral_constant<std::uint32_t, Values>>;
};
template <std::uint32_t Values>
inline constexpr sub_group_size_key::value_t<Values> sub_group_size{};

struct device_has_key : sycl::detail::property_key<sycl::detail::key_order::device_has> {
  template <aspect... Values>
  using value_t = property_value<device_has_key, std::integral_constant<aspect, Values>...>;
};
template <aspect... Values>
inline constexpr device_has_key::value_t<Values...> device_has{};

struct properties_tag {};

}  // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {
namespace kernel_properties {

namespace oneapi = ext::oneapi::experimental;

// The plugin takes the assertions in functions of this name for attributes of the kernel that calls them.
template <std::size_t... Values>
void state_properties(oneapi::property_value<oneapi::work_group_size_key,
                                             std::integral_constant<std::size_t, Values>...>* /*property*/) {
  static_assert(attribute::reqd_work_group_size(Values...), "A kernel's sizes must be positive.");
}
template <std::size_t... Values>
void state_properties(oneapi::property_value<oneapi::work_group_size_hint_key,
                                             std::integral_constant<std::size_t, Values>...>* /*property*/) {
  static_assert(attribute::work_group_size_hint(Values...), "A kernel's sizes must be positive.");
}
template <std::uint32_t... Values>
void state_properties(
    oneapi::property_value<oneapi::sub_group_size_key,
                           std::integral_constant<std::uint32_t, Values>...>* /*property*/) {
  static_assert(attribute::reqd_sub_group_size(Values...), "A kernel's sizes must be positive.");
}
template <aspect... Values>
void state_properties(
    oneapi::property_value<oneapi::device_has_key, std::integral_constant<aspect, Values>...>* /*property*/) {
  static_assert(attribute::device_has(Values...));
}
inline void state_properties(oneapi::work_group_scratch_size* /*property*/) {}

template <typename... Values>
void state_each(const oneapi::properties<Values...>* /*list*/) {
  (kernel_properties::state_properties(static_cast<Values*>(nullptr)), ...);
}

template <typename Function, typename = void>
struct embedded {
  using type = void;
};
template <typename Function>
struct embedded<Function, std::enable_if_t<oneapi::is_property_list_v<std::decay_t<
                              decltype(std::declval<Function&>().get(oneapi::properties_tag()))>>>> {
  using type = std::decay_t<decltype(std::declval<Function&>().get(oneapi::properties_tag()))>;
};

}  // namespace kernel_properties

template <typename... Values>
using property_set = ext::oneapi::experimental::properties<Values...>;

/// Makes the properties that a function object holds those of the kernel that calls this.
template <typename Function>
void state_embedded_properties() {
  using list = typename kernel_properties::embedded<Function>::type;
  if constexpr (!std::is_void_v<list>) kernel_properties::state_each(static_cast<const list*>(nullptr));
}

template <typename Function, typename List>
struct with_properties {
  Function function;

  template <typename... Arguments>
  auto operator()(Arguments&&... arguments) const
      -> decltype(function(static_cast<Arguments&&>(arguments)...)) {
    kernel_properties::state_each(static_cast<const List*>(nullptr));
    state_embedded_properties<Function>();
    return function(static_cast<Arguments&&>(arguments)...);
  }
};

template <typename Function, typename List>
with_properties<Function, List> give_properties(spoke::command_group& group, const List& list,
                                                const Function& function) {
  using scratch = ext::oneapi::experimental::work_group_scratch_size_key;
  if constexpr (List::template has_property<scratch>())
    group.set_scratch_bytes(list.template get_property<scratch>().value);
  return {function};
}

}  // namespace sycl::detail
