// sycl_khr_group_interface: groups that describe themselves, and their members as groups of one. The members
// that give std::extents need a C++23 library with <mdspan>, and are left out.
#pragma once

#include <sycl/group.hpp>
#include <sycl/sub_group.hpp>

#include <cstddef>

namespace sycl::detail {

/// `Group` is the core class for the same work-items.
template <typename Group>
class common_group {
public:
  using id_type = typename Group::id_type;
  using linear_id_type = typename Group::linear_id_type;
  using range_type = typename Group::range_type;
  using size_type = linear_id_type;
  static constexpr int dimensions = Group::dimensions;
  static constexpr memory_scope fence_scope = Group::fence_scope;

  common_group(const Group&) noexcept {}
  operator Group() const noexcept { return core(); }

  id_type id() const noexcept { return core().get_group_id(); }
  linear_id_type linear_id() const noexcept { return core().get_group_linear_id(); }
  range_type range() const noexcept { return core().get_group_range(); }
  size_type size() const noexcept { return core().get_local_linear_range(); }

  static Group core() noexcept { return Group(internal); }

  friend bool operator==(const common_group&, const common_group&) noexcept { return true; }
  friend bool operator!=(const common_group&, const common_group&) noexcept { return false; }
};

}  // namespace sycl::detail

namespace sycl::khr {

template <int Dimensions = 1>
class work_group : public detail::common_group<group<Dimensions>> {
public:
  work_group(const group<Dimensions>& g) noexcept : work_group::common_group(g) {}
};

class sub_group : public detail::common_group<sycl::sub_group> {
public:
  sub_group(const sycl::sub_group& g) noexcept : common_group(g) {}

  size_type max_size() const noexcept { return __spoke_sub_group_width(); }
};

template <typename ParentGroup>
class member_item {
public:
  using id_type = typename ParentGroup::id_type;
  using linear_id_type = typename ParentGroup::linear_id_type;
  using range_type = typename ParentGroup::range_type;
  using size_type = typename ParentGroup::size_type;
  static constexpr int dimensions = ParentGroup::dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_item;

  explicit member_item(detail::internal_t) noexcept {}

  id_type id() const noexcept { return ParentGroup::core().get_local_id(); }
  linear_id_type linear_id() const noexcept { return ParentGroup::core().get_local_linear_id(); }
  range_type range() const noexcept { return ParentGroup::core().get_local_range(); }
  constexpr size_type size() const noexcept { return 1; }

  friend bool operator==(const member_item&, const member_item&) noexcept { return true; }
  friend bool operator!=(const member_item&, const member_item&) noexcept { return false; }
};

template <typename Group, typename = decltype(Group::core())>
member_item<Group> get_member_item(const Group&) noexcept {
  return member_item<Group>(detail::internal);
}

template <typename Group, typename = decltype(Group::core())>
bool leader_of(const Group&) noexcept {
  return Group::core().leader();
}
template <typename ParentGroup>
bool leader_of(const member_item<ParentGroup>&) noexcept {
  return true;
}

}  // namespace sycl::khr
