// Views: their types and layouts, subviews, ownership, copies and mirrors.
#include "kokkos/support.hpp"

using namespace Kokkos;
using testing::Each;
using testing::ElementsAre;

namespace {

using Part = std::pair<int, int>;

template <class V, class... Arguments>
using layout_after = typename Subview<V, Arguments...>::array_layout;
using Left3 = View<int***, LayoutLeft>;
using Right3 = View<int***, LayoutRight>;

static_assert(std::is_same_v<View<int*>::array_layout, LayoutLeft>);
static_assert(std::is_same_v<View<int**, HostSpace>::array_layout, LayoutRight>);
static_assert(std::is_same_v<View<int**>::HostMirror::array_layout, LayoutLeft>);
static_assert(std::is_same_v<View<int**, SharedSpace>::HostMirror::memory_space, SharedSpace>);
static_assert(std::is_same_v<View<int** [3][4]>::const_data_type, const int** [3][4]>);
static_assert(View<int** [3][4]>::rank == 4 && View<int** [3][4]>::rank_dynamic() == 2);
static_assert(std::is_same_v<layout_after<Left3, Part, ALL_t, Part>, LayoutLeft>);
static_assert(std::is_same_v<layout_after<Left3, ALL_t, int, ALL_t>, LayoutLeft>);
static_assert(std::is_same_v<layout_after<Left3, ALL_t, Part, ALL_t>, LayoutStride>);
static_assert(std::is_same_v<layout_after<Left3, int, ALL_t, ALL_t>, LayoutStride>);
static_assert(std::is_same_v<layout_after<Right3, int, Part, ALL_t>, LayoutRight>);
static_assert(std::is_same_v<Subview<View<int* [3]>, Part, ALL_t>::data_type, int* [3]>);
static_assert(std::is_convertible_v<View<int* [3]>, View<const int**, LayoutStride, MemoryUnmanaged>>);
static_assert(!std::is_convertible_v<View<const int*>, View<int*>>);
static_assert(!std::is_convertible_v<View<int*>, View<int*, HostSpace>>);
static_assert(!std::is_convertible_v<View<int* [3]>, View<int* [4]>>);
static_assert(!std::is_convertible_v<Left3, Right3>);
static_assert(SpaceAccessibility<SYCL, SharedHostPinnedSpace>::accessible &&
              SpaceAccessibility<Serial, SharedSpace>::accessible &&
              !SpaceAccessibility<SYCL, HostSpace>::accessible &&
              !SpaceAccessibility<HostSpace, SYCL::memory_space>::accessible);

/// Element (i, j, k) is the decimal number "ijk".
template <class V>
V numbered(const V& view) {
  const auto mirror = create_mirror_view(view);
  for (int i = 0; i < view.extent_int(0); ++i)
    for (int j = 0; j < view.extent_int(1); ++j)
      for (int k = 0; k < view.extent_int(2); ++k) mirror.access(i, j, k) = 100 * i + 10 * j + k;
  deep_copy(view, mirror);
  return view;
}

TEST(view, each_layout_puts_elements_where_its_strides_say) {
  const View<int** [4], LayoutLeft, HostSpace> left("left", 2, 3);
  const View<int** [4], LayoutRight, HostSpace> right("right", 2, 3);
  const View<int***, LayoutStride, HostSpace> strided("strided", LayoutStride(2, 50, 3, 1, 4, 10));
  EXPECT_THAT((std::array{left.stride(0), left.stride(1), left.stride(2)}), ElementsAre(1, 2, 6));
  EXPECT_THAT((std::array{right.stride_0(), right.stride_1(), right.stride_2()}), ElementsAre(12, 4, 1));
  EXPECT_EQ(&left(1, 1, 2) - left.data(), 15);
  EXPECT_EQ(&right(1, 1, 2) - right.data(), 18);
  EXPECT_EQ(&strided(1, 1, 2) - strided.data(), 71);
  EXPECT_EQ(strided.span(), 83);
  EXPECT_FALSE(strided.span_is_contiguous());
  EXPECT_EQ(left.extent(7), 1);
}

TEST(view, eight_dimensions_survive_a_change_of_layout) {
  const View<int****** [2][3], LayoutRight, HostSpace> source("source", 2, 3, 1, 2, 3, 2);
  for (std::size_t i = 0; i < source.size(); ++i) source.data()[i] = static_cast<int>(i);
  const View<int********> copy("copy", 2, 3, 1, 2, 3, 2, 2, 3);
  deep_copy(copy, source);
  EXPECT_EQ(values_of(copy), values_of(source));
}

TEST(view, memory_lasts_as_long_as_a_managed_copy) {
  View<char*, HostSpace> first("letters", 3);
  const View<char*, HostSpace, MemoryUnmanaged> borrowed = first;
  const auto tail = subview(first, Part(1, 3));
  EXPECT_EQ(first.use_count(), 2);
  first(2) = 'c';
  const View<char*, HostSpace> moved = std::move(first);
  EXPECT_EQ(moved.use_count(), 3);
  first = {};
  EXPECT_EQ(moved.use_count(), 2);
  EXPECT_EQ(tail(1), 'c');
  EXPECT_EQ(borrowed.label(), "letters");
  EXPECT_EQ(first.use_count(), 0);
}

TEST(view, inner_views_end_with_the_view_that_holds_them) {
  using Inner = View<int*, HostSpace>;
  const Inner shared("shared", 1);
  {
    const View<Inner*, HostSpace> outer(view_alloc("outer", SequentialHostInit), 2);
    outer(0) = outer(1) = shared;
    EXPECT_EQ(shared.use_count(), 3);
  }
  EXPECT_EQ(shared.use_count(), 1);
}

TEST(view, a_fill_and_a_resize_count_inner_views) {
  using Inner = View<int*, HostSpace>;
  const Inner shared("shared", 1);
  {
    View<Inner*, HostSpace> host("host", 2);
    deep_copy(host, shared);
    EXPECT_EQ(shared.use_count(), 3);
    resize(host, 5);
    EXPECT_EQ(shared.use_count(), 3);
    View<Inner*, SharedSpace> both(view_alloc("both", SequentialHostInit), 1);
    both(0) = shared;
    resize(view_alloc(SequentialHostInit), both, 2);
    EXPECT_EQ(shared.use_count(), 4);
  }
  EXPECT_EQ(shared.use_count(), 1);
}

TEST(view, a_mirror_is_the_view_itself_only_where_the_host_can_reach_it) {
  const View<int*> device("device", 4);
  const View<int*, SharedSpace> shared("shared", 4);
  const View<int*, SharedHostPinnedSpace> pinned("pinned", 4);
  EXPECT_NE(create_mirror_view(device).data(), device.data());
  EXPECT_EQ(create_mirror_view(device).label(), "device_mirror");
  EXPECT_EQ(create_mirror_view(SYCL(), device).data(), device.data());
  EXPECT_EQ(create_mirror_view(WithoutInitializing, shared).data(), shared.data());
  EXPECT_NE(create_mirror(shared).data(), shared.data());
  parallel_for(4, KOKKOS_LAMBDA(int i) { shared(i) = pinned(i) = i; });
  fence();
  EXPECT_EQ(shared(3) + pinned(2), 5);
}

TEST(view, misuse_names_the_labels) {
  const View<int**> small("small", 2, 3), large("large", 2, 4);
  EXPECT_THAT([&] { deep_copy(small, large); },
              is_refused_with("\"small\" has (2, 3)", "\"large\" has (2, 4)"));
  EXPECT_THAT([] { View<int*>("backwards", -5); }, is_refused_with("\"backwards\"", "negative"));
  EXPECT_THAT([] { View<int*>("vast", std::size_t{1} << 50); },
              is_refused_with("\"vast\"", "not enough memory"));
}

TEST(view, raw_memory_keeps_its_contents_when_it_grows) {
  auto* raw = static_cast<int*>(kokkos_malloc("raw", 2 * sizeof(int)));
  deep_copy(View<int*>(raw, 2), 7);
  raw = static_cast<int*>(kokkos_realloc(raw, 100 * sizeof(int)));
  EXPECT_THAT(values_of(View<int*>(raw, 2)), ElementsAre(7, 7));
  kokkos_free(raw);
  raw = static_cast<int*>(SharedSpace().allocate(SYCL(), sizeof(int)));
  deep_copy(View<int>(raw), 3);
  EXPECT_EQ(*raw, 3);
  SharedSpace().deallocate(raw, sizeof(int));
}

SUITE_ON(device_and_host, views);

struct Started {
  int value = 42;
};

TYPED_TEST(views, elements_start_as_zero_or_as_their_constructor_leaves_them) {
  {
    deep_copy(View<double*, TypeParam>("used before", 1000), 1.0);
  }
  EXPECT_THAT(values_of(View<double*, TypeParam>("zeros", 1000)), Each(0));
  EXPECT_EQ(values_of(View<Started[5], TypeParam>(view_alloc(TypeParam(), "objects")))[4].value, 42);
}

TYPED_TEST(views, a_subview_sees_the_elements_that_it_names) {
  const auto check = [](const auto& whole) {
    EXPECT_THAT(values_of(subview(whole, 2, 3, 4)), ElementsAre(234));
    EXPECT_THAT(values_of(subview(whole, ALL, 1, 2)), ElementsAre(12, 112, 212));
    EXPECT_THAT(values_of(subview(whole, 1, 2, Part(3, 5))), ElementsAre(123, 124));
    EXPECT_THAT(values_of(subview(whole, Part(1, 3), 2, Kokkos::make_pair(0, 2))),
                ElementsAre(120, 220, 121, 221));
    const auto block = subview(whole, Part(1, 3), ALL(), Part(2, 5));
    EXPECT_THAT(values_of(subview(block, 1, Part(2, 4), Part(1, 3))), ElementsAre(223, 233, 224, 234));
    EXPECT_EQ(subview(whole, Part(1, 1), ALL, ALL).span(), 0);
  };
  check(numbered(View<int***, LayoutLeft, TypeParam>("left", 3, 4, 5)));
  check(numbered(View<int[3][4][5], LayoutRight, TypeParam>("right")));
}

TYPED_TEST(views, a_kernel_can_take_subviews) {
  const auto whole = numbered(View<int***, TypeParam>("whole", 3, 4, 5));
  const View<int**, TypeParam> rows("rows", 3, 2);
  parallel_for(
      RangePolicy<TypeParam>(0, 3), KOKKOS_LAMBDA(int i) {
        Experimental::local_deep_copy(subview(rows, i, ALL), subview(whole, i, 2, Kokkos::pair(3, 5)));
      });
  EXPECT_THAT(values_of(rows), ElementsAre(23, 123, 223, 24, 124, 224));
  EXPECT_EQ(whole.use_count(), 1);
}

TYPED_TEST(views, copies_and_fills_touch_nothing_in_the_gaps) {
  const View<int**, TypeParam> grid("grid", 3, 3);
  deep_copy(subview(grid, 1, ALL), 5);
  deep_copy(TypeParam(), subview(grid, ALL, 2), view_of<HostSpace, int>({7, 8, 9}));
  deep_copy(subview(grid, 0, 0), 1);
  EXPECT_THAT(values_of(grid), ElementsAre(1, 5, 0, 0, 5, 0, 7, 8, 9));
  int corner = 0;
  deep_copy(corner, subview(grid, 2, 2));
  EXPECT_EQ(corner, 9);
}

TYPED_TEST(views, a_copy_converts_between_value_types) {
  const View<double*, TypeParam> reals("reals", 3);
  deep_copy(reals, view_of<TypeParam, int>({1, -2, 3}));
  EXPECT_THAT(values_of(reals), ElementsAre(1, -2, 3));
}

TYPED_TEST(views, resize_keeps_what_fits_and_realloc_nothing) {
  auto grid = numbered(View<int**, TypeParam>("grid", 2, 3));
  const auto old = grid;
  resize(grid, 3, 2);
  EXPECT_THAT(values_of(grid), ElementsAre(0, 100, 0, 10, 110, 0));
  EXPECT_EQ(grid.label(), "grid");
  EXPECT_EQ(old.extent(1), 3);
  realloc(grid, 3, 2);
  EXPECT_THAT(values_of(grid), Each(0));
  realloc(WithoutInitializing, grid, 1, 7);
  EXPECT_EQ(grid.size(), 7);

  View<int*, TypeParam> unset;
  resize(unset, 2);
  EXPECT_THAT(values_of(unset), ElementsAre(0, 0));
}

struct subscriber {
  static inline std::string heard;

  template <class V>
  static void copy_constructed(V& self, const V& old) {
    heard += self.data() == old.data() ? "copied " + self.label() : "too early";
  }
  template <class V>
  static void copy_assigned(V& self, const V&) {
    heard += ", assigned " + self.label();
  }
  template <class V>
  static void move_constructed(V&, const V&) {}
  template <class V>
  static void move_assigned(V&, const V&) {}
};

TEST(view_hooks, a_subscriber_sees_the_finished_copy) {
  using Watched = View<int*, HostSpace, Experimental::SubscribableViewHooks<subscriber>>;
  const Watched first("first", 1);
  const Watched second("second", 1);
  Watched copy = first;
  copy = second;
  EXPECT_EQ(subscriber::heard, "copied first, assigned second");
  static_assert(sizeof(View<int*>) == 3 * sizeof(void*));
}

TEST(array, a_proxy_assigns_to_the_elements_that_it_refers_to) {
  int numbers[] = {1, 2, 3, 4, 5};
  Array<int, KOKKOS_INVALID_INDEX, Array<>::strided> odd(numbers, 3, 2);
  odd = Array{7, 8};
  EXPECT_THAT(numbers, testing::ElementsAre(7, 2, 8, 4, 5));
}

}  // namespace
