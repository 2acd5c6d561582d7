// sycl_ext_oneapi_group_load_store. The code generators find the wide accesses, so only placement matters.
#pragma once

#include <sycl/ext/oneapi/properties.hpp>
#include <sycl/group_functions.hpp>
#include <sycl/span.hpp>
#include <sycl/vec.hpp>

namespace sycl::ext::oneapi::experimental {

enum class data_placement_enum { blocked, striped };

struct data_placement_key : sycl::detail::property_key<sycl::detail::key_order::data_placement> {
  template <data_placement_enum Placement>
  using value_t = property_value<data_placement_key, std::integral_constant<data_placement_enum, Placement>>;
};
template <data_placement_enum Placement>
inline constexpr data_placement_key::value_t<Placement> data_placement{};
inline constexpr auto data_placement_blocked = data_placement<data_placement_enum::blocked>;
inline constexpr auto data_placement_striped = data_placement<data_placement_enum::striped>;

struct contiguous_memory_key : sycl::detail::property_key<sycl::detail::key_order::contiguous_memory> {
  using value_t = property_value<contiguous_memory_key>;
};
inline constexpr contiguous_memory_key::value_t contiguous_memory{};

struct full_group_key : sycl::detail::property_key<sycl::detail::key_order::full_group> {
  using value_t = property_value<full_group_key>;
};
inline constexpr full_group_key::value_t full_group{};

struct alignment_key : sycl::detail::property_key<sycl::detail::key_order::alignment> {
  template <int Bytes>
  using value_t = property_value<alignment_key, std::integral_constant<int, Bytes>>;
};
template <int Bytes>
inline constexpr alignment_key::value_t<Bytes> alignment{};

}  // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

template <typename T>
inline constexpr bool has_own_elements = element_layout<T>::is_vec;
template <typename T, std::size_t N>
inline constexpr bool has_own_elements<span<T, N>> = true;

/// Calls `move(own, index)` for each of a work-item's values, which is a scalar, a vec or a span.
template <typename List, typename Group, typename Values, typename Move>
void for_each_placed(const Group& group, Values& values, Move move) {
  namespace oneapi = ext::oneapi::experimental;
  const std::size_t rank = group.get_local_linear_id();
  // A work-item may read what another has just stored, or store over what another has loaded.
  group_barrier(group);
  if constexpr (has_own_elements<std::remove_const_t<Values>>) {
    bool is_striped = false;
    if constexpr (List::template has_property<oneapi::data_placement_key>())
      is_striped =
          List::template get_property<oneapi::data_placement_key>() == oneapi::data_placement_striped;
    for (std::size_t i = 0; i < values.size(); ++i)
      move(values[i], is_striped ? i * group.get_local_linear_range() + rank : rank * values.size() + i);
  } else {
    move(values, rank);
  }
  group_barrier(group);
}

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename Group, typename Iterator, typename Values, typename List = empty_properties_t>
void group_load(Group group, Iterator from, Values&& values, List /*properties*/ = {}) {
  sycl::detail::for_each_placed<List>(group, values,
                                      [&](auto& own, std::size_t index) { own = from[index]; });
}

template <typename Group, typename Values, typename Iterator, typename List = empty_properties_t>
void group_store(Group group, const Values& values, Iterator to, List /*properties*/ = {}) {
  sycl::detail::for_each_placed<List>(group, values,
                                      [&](const auto& own, std::size_t index) { to[index] = own; });
}

}  // namespace sycl::ext::oneapi::experimental
