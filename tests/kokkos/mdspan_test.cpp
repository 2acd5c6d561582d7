// mdspan, its parts, and its conversions to and from Views.
#include "kokkos/support.hpp"

#include <numeric>

namespace {

namespace KE = Kokkos::Experimental;
using Kokkos::dynamic_extent;
using Kokkos::full_extent;
using testing::ElementsAre;

using mixed = Kokkos::extents<int, dynamic_extent, 3, dynamic_extent>;
using plane = Kokkos::dextents<std::size_t, 2>;

static_assert(mixed(2, 4) == mixed(2, 3, 4) && mixed(2, 4) != mixed(4, 2) && mixed(2, 4).extent(2) == 4);
static_assert(std::is_convertible_v<mixed, Kokkos::dextents<long, 3>> &&
              !std::is_convertible_v<Kokkos::dextents<int, 3>, mixed> &&
              !std::is_constructible_v<mixed, Kokkos::extents<int, 2, 5, 4>>);
static_assert(Kokkos::layout_left::mapping(mixed(2, 4))(1, 2, 3) == 1 + 2 * 2 + 3 * 6);
static_assert(Kokkos::layout_right::mapping(mixed(2, 4))(1, 1, 3) == 12 + 4 + 3);
static_assert(KE::layout_left_padded<4>::mapping(plane(5, 3)).required_span_size() == 8 + 8 + 5);
static_assert(!KE::layout_right_padded<>::mapping(plane(5, 3), 2).is_exhaustive());
static_assert(Kokkos::layout_stride::mapping<plane>(plane(2, 3), std::array{3, 1}) ==
              Kokkos::layout_right::mapping(plane(2, 3)));

template <class Layout, class Span>
constexpr bool has_layout(const Span&) {
  return std::is_same_v<typename Span::layout_type, Layout>;
}

TEST(mdspan, a_part_has_the_right_elements_and_the_densest_layout_that_fits) {
  int numbers[24];
  std::iota(numbers, numbers + 24, 0);
  const Kokkos::mdspan whole(numbers, mixed(2, 4));

  const auto rows = submdspan(whole, 1, std::pair(1, 3), full_extent);
  EXPECT_TRUE(has_layout<Kokkos::layout_right>(rows));
  EXPECT_EQ(rows.extents(), plane(2, 4));
  EXPECT_EQ(rows(1, 2), 22);

  const auto block = submdspan(whole, full_extent, 2, std::tuple(1, 3));
  EXPECT_TRUE(has_layout<KE::layout_right_padded<>>(block));
  EXPECT_EQ(block(1, 1), 22);

  const auto spaced = submdspan(whole, 0, full_extent, Kokkos::strided_slice{1, 3, 2});
  EXPECT_TRUE(has_layout<Kokkos::layout_stride>(spaced));
  static_assert(decltype(spaced)::static_extent(0) == 3);
  EXPECT_EQ(spaced.size(), 6U);
  EXPECT_EQ((spaced[std::array{2, 1}]), 11);

  EXPECT_EQ(submdspan(spaced, 1, 1)(), 7);
}

SUITE_ON(device_and_host, mdspans);

TYPED_TEST(mdspans, a_view_and_its_mdspan_share_their_elements) {
  const Kokkos::View<int* [3], Kokkos::LayoutLeft, TypeParam> grid("grid", 4);
  const auto block = Kokkos::subview(grid, std::pair(1, 3), Kokkos::ALL);
  const Kokkos::mdspan<int, plane, Kokkos::layout_stride> strided = block;
  Kokkos::parallel_for(
      Kokkos::RangePolicy<TypeParam>(0, 3), KOKKOS_LAMBDA(int j) {
        strided(0, j) = 10 + j;
        submdspan(block.to_mdspan(), 1, full_extent)[j] = 20 + j;
      });
  EXPECT_THAT(values_of(grid), ElementsAre(0, 10, 20, 0, 0, 11, 21, 0, 0, 12, 22, 0));

  const Kokkos::View<const int**, Kokkos::LayoutLeft, TypeParam> back = block.to_mdspan();
  EXPECT_EQ(back.use_count(), 0);
  EXPECT_THAT(values_of(back), ElementsAre(10, 20, 11, 21, 12, 22));
  static_assert(!std::is_constructible_v<decltype(grid), Kokkos::mdspan<int, plane, Kokkos::layout_right>>);
}

}  // namespace
