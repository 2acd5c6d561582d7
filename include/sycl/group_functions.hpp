// The group type trait, and the functions that move values between work-items.
#pragma once

#include <spoke/collectives.hpp>
#include <sycl/group.hpp>
#include <sycl/sub_group.hpp>

#include <type_traits>

namespace sycl {

template <typename T>
struct is_group : std::false_type {};
template <int Dimensions>
struct is_group<group<Dimensions>> : std::true_type {};
template <>
struct is_group<sub_group> : std::true_type {};
template <typename T>
inline constexpr bool is_group_v = is_group<T>::value;

namespace detail {

template <int Dimensions>
spoke::work_group_collectives collectives_of(const group<Dimensions>& /*members*/) {
  return {};
}
inline spoke::sub_group_collectives collectives_of(const sub_group& /*members*/) { return {}; }
/// A group that is a part of a sub-group.
template <typename Group>
auto collectives_of(const Group& members) -> decltype(members.collectives()) {
  return members.collectives();
}

template <typename Group>
using when_group = when<is_group_v<Group>>;
template <typename Group>
using when_sub_group = when<is_group_v<Group> && Group::fence_scope == memory_scope::sub_group>;

}  // namespace detail

template <typename Group, typename T, detail::when_group<Group> = 0>
T group_broadcast(Group g, T x, typename Group::linear_id_type local_linear_id = 0) {
  return detail::collectives_of(g).broadcast(x, static_cast<unsigned>(local_linear_id));
}

template <typename Group, typename T, detail::when_group<Group> = 0>
T group_broadcast(Group g, T x, typename Group::id_type local_id) {
  return sycl::group_broadcast(g, x, detail::linear_index(local_id, g.get_local_range()));
}

template <typename Group, typename T, detail::when_sub_group<Group> = 0>
T select_from_group(Group g, T x, sub_group::id_type remote_local_id) {
  return g.shuffle(x, remote_local_id);
}

template <typename Group, typename T, detail::when_sub_group<Group> = 0>
T shift_group_left(Group g, T x, sub_group::linear_id_type delta = 1) {
  return g.shuffle_down(x, delta);
}

template <typename Group, typename T, detail::when_sub_group<Group> = 0>
T shift_group_right(Group g, T x, sub_group::linear_id_type delta = 1) {
  return g.shuffle_up(x, delta);
}

template <typename Group, typename T, detail::when_sub_group<Group> = 0>
T permute_group_by_xor(Group g, T x, sub_group::linear_id_type mask) {
  return g.shuffle_xor(x, mask);
}

}  // namespace sycl
