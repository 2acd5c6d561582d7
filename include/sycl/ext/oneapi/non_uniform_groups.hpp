// sycl_ext_oneapi_non_uniform_groups: parts of a sub-group that may go their own ways.
#pragma once

#include <spoke/segments.hpp>
#include <sycl/attributes.hpp>
#include <sycl/group_functions.hpp>

namespace sycl::detail {

template <bool Adjacent>
class sub_group_part {
public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  sub_group_part(internal_t, spoke::lane_bits members, linear_id_type index, linear_id_type count) noexcept
      : all_{members}, index_(index), count_(count) {}

  id_type get_group_id() const noexcept { return index_; }
  id_type get_local_id() const noexcept { return all_.rank(); }
  range_type get_group_range() const noexcept { return count_; }
  range_type get_local_range() const noexcept { return all_.size(); }
  linear_id_type get_group_linear_id() const noexcept { return index_; }
  linear_id_type get_local_linear_id() const noexcept { return all_.rank(); }
  linear_id_type get_group_linear_range() const noexcept { return count_; }
  linear_id_type get_local_linear_range() const noexcept { return all_.size(); }
  bool leader() const noexcept { return all_.rank() == 0; }

  // For the group functions.
  spoke::segment_collectives<Adjacent> collectives() const noexcept { return all_; }
  template <typename T>
  T shuffle(T x, id_type from) const noexcept {
    return all_.broadcast(x, static_cast<unsigned>(from[0]));
  }
  template <typename T>
  T shuffle_down(T x, linear_id_type delta) const noexcept {
    return all_.broadcast(x, all_.rank() + delta);
  }
  template <typename T>
  T shuffle_up(T x, linear_id_type delta) const noexcept {
    return all_.broadcast(x, all_.rank() - delta);
  }
  template <typename T>
  T shuffle_xor(T x, id_type mask) const noexcept {
    return shuffle(x, all_.rank() ^ mask[0]);
  }

private:
  spoke::segment_collectives<Adjacent> all_;
  linear_id_type index_;
  linear_id_type count_;
};

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename ParentGroup>
class fragment : public sycl::detail::sub_group_part<false> {
public:
  using sub_group_part::sub_group_part;
};

template <std::size_t ChunkSize, typename ParentGroup>
class chunk : public sycl::detail::sub_group_part<true> {
public:
  using sub_group_part::sub_group_part;

  operator fragment<ParentGroup>() const noexcept {
    return {sycl::detail::internal, collectives().members, get_group_linear_id(), get_group_linear_range()};
  }
};

template <typename ParentGroup, sycl::detail::when_sub_group<ParentGroup> = 0>
fragment<ParentGroup> binary_partition(ParentGroup parent, bool predicate) {
  spoke::lane_bits all = 0;
  spoke::lane_bits agreeing = 0;
  if constexpr (std::is_same_v<ParentGroup, sycl::sub_group>) {
    all = spoke::ballot(true);
    agreeing = spoke::ballot(predicate);
  } else {
    all = parent.collectives().members;
    agreeing = parent.collectives().ballot(predicate);
  }
  sycl::detail::collectives_of(parent).barrier();
  return {sycl::detail::internal, predicate ? agreeing : all & ~agreeing, predicate, 2};
}

template <std::size_t ChunkSize, typename ParentGroup, sycl::detail::when_sub_group<ParentGroup> = 0>
chunk<ChunkSize, ParentGroup> chunked_partition(ParentGroup parent) {
  static_assert(
      ChunkSize > 0 && ChunkSize <= spoke::max_sub_group_width && (ChunkSize & (ChunkSize - 1)) == 0,
      "A chunk's size is a power of two, at most 32.");
  constexpr auto size = static_cast<std::uint32_t>(ChunkSize);
  // A narrower sub-group would give wrong sums. Its width is known when code is generated, so this costs
  // nothing.
  if (size > __spoke_sub_group_width()) {
    __builtin_printf("A chunk is larger than its sub-group. Give the kernel a reqd_sub_group_size.\n");
    __builtin_abort();
  }
  sycl::detail::collectives_of(parent).barrier();
  return {sycl::detail::internal,
          ~spoke::lane_bits{} >> (8 * sizeof(spoke::lane_bits) - size)
                                     << (__spoke_sub_group_lane() & ~(size - 1)),
          parent.get_local_linear_id() / size, parent.get_local_linear_range() / size};
}

namespace this_kernel {
/// Holds only the caller. No other work-item is promised to be at the same call.
inline fragment<sycl::sub_group> get_opportunistic_group() {
  return {sycl::detail::internal, spoke::lane_bits{1} << __spoke_sub_group_lane(), 0, 1};
}
}  // namespace this_kernel

template <typename T>
struct is_user_constructed_group : std::disjunction<std::is_base_of<sycl::detail::sub_group_part<false>, T>,
                                                    std::is_base_of<sycl::detail::sub_group_part<true>, T>> {
};
template <typename T>
inline constexpr bool is_user_constructed_group_v = is_user_constructed_group<T>::value;
template <typename T>
struct is_fixed_topology_group : std::bool_constant<is_group_v<T> && !is_user_constructed_group_v<T>> {};
template <typename T>
inline constexpr bool is_fixed_topology_group_v = is_fixed_topology_group<T>::value;

// The names in DPC++ up to 2025.
template <typename ParentGroup>
using ballot_group = fragment<ParentGroup>;
template <std::size_t Size, typename ParentGroup>
using fixed_size_group = chunk<Size, ParentGroup>;
using opportunistic_group = fragment<sycl::sub_group>;
template <typename ParentGroup>
auto get_ballot_group(ParentGroup parent, bool predicate) {
  return binary_partition(parent, predicate);
}
template <std::size_t Size, typename ParentGroup>
auto get_fixed_size_group(ParentGroup parent) {
  return chunked_partition<Size>(parent);
}

}  // namespace sycl::ext::oneapi::experimental

namespace sycl {

template <typename ParentGroup>
struct is_group<ext::oneapi::experimental::fragment<ParentGroup>> : std::true_type {};
template <std::size_t Size, typename ParentGroup>
struct is_group<ext::oneapi::experimental::chunk<Size, ParentGroup>> : std::true_type {};

template <bool Adjacent>
void group_barrier(const detail::sub_group_part<Adjacent>& members,
                   memory_scope fence_scope = memory_scope::sub_group) {
  const auto fence = [fence_scope](spoke::order order) {
    if (fence_scope > memory_scope::sub_group) __spoke_fence(order, static_cast<spoke::scope>(fence_scope));
  };
  fence(spoke::order::release);
  members.collectives().barrier();
  fence(spoke::order::acquire);
}

}  // namespace sycl
