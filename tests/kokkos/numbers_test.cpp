// Half types, SIMD types, special functions, and atomics on large types.
#include "kokkos/support.hpp"

#include <Kokkos_Random.hpp>
#include <Kokkos_SIMD.hpp>

namespace {

namespace KE = Kokkos::Experimental;
using testing::ElementsAre;
using complex = Kokkos::complex<double>;

SUITE_ON(device_and_host, numbers);

template <class Space, class T, class Body>
std::vector<T> computed(int count, const Body& body) {
  const Kokkos::View<T*, Space> results("results", count);
  Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, count), KOKKOS_LAMBDA(int i) { results(i) = body(i); });
  return values_of(results);
}

TYPED_TEST(numbers, half_types_have_two_bytes_and_round_so) {
  static_assert(sizeof(KE::half_t) == 2 && sizeof(KE::bhalf_t) == 2);
  static_assert(std::is_same_v<decltype(Kokkos::sqrt(KE::bhalf_t(2))), KE::bhalf_t>);
  const auto found = computed<TypeParam, float>(3, [](int i) -> float {
    const KE::bhalf_t one = 1;
    return i == 0   ? Kokkos::sqrt(one + one)
           : i == 1 ? Kokkos::nextafter(one, one + one)
                    : one + KE::epsilon_v<KE::bhalf_t> / KE::bhalf_t(2);
  });
  EXPECT_THAT(found, ElementsAre(0x1.6ap0F, 0x1.02p0F, 1));

  const Kokkos::View<KE::bhalf_t*, TypeParam> drawn("drawn", 5000);
  Kokkos::fill_random(drawn, Kokkos::Random_XorShift64_Pool<TypeParam>(1), KE::bhalf_t(1));
  KE::bhalf_t most;
  Kokkos::parallel_reduce(
      Kokkos::RangePolicy<TypeParam>(0, drawn.size()),
      KOKKOS_LAMBDA(int i, KE::bhalf_t& own) { own = Kokkos::fmax(own, drawn(i)); }, Kokkos::Max(most));
  EXPECT_EQ(static_cast<float>(most), 0x1.fep-1F);
}

TYPED_TEST(numbers, simd_values_work_lane_by_lane) {
  const auto found = computed<TypeParam, float>(2, [](int i) {
    using four = KE::simd<float, 4>;
    const float squares[] = {1, 4, 9, 16};
    four x = Kokkos::sqrt(KE::simd_unchecked_load<four>(squares, KE::simd_flag_default)) * 2 - 1;
    where(x > 4, x) = -x;
    float kept[] = {100, 100, 100, 100};
    KE::simd_partial_store(Kokkos::max(x, four(-6)), kept, x != 3, KE::simd_flag_default);
    return i == 0 ? KE::reduce(four(kept, KE::simd_flag_default))
                  : KE::reduce_min(x, x > 0) + 10 * all_of(x < 4);
  });
  EXPECT_THAT(found, ElementsAre(1 + 100 - 5 - 6, 1 + 10));
}

TEST(simd, a_partial_gather_or_scatter_leaves_out_indices_beyond_the_range) {
  const KE::simd<int, 4> indices([](int lane) { return 3 - lane; });
  std::array<float, 3> numbers{1, 2, 3};
  const KE::simd<double, 4> wider = KE::partial_gather_from(numbers, indices);
  EXPECT_THAT((std::vector{wider[0], wider[1], wider[2], wider[3]}), ElementsAre(0, 3, 2, 1));
  KE::partial_scatter_to(KE::simd<float, 4>(wider * 10), numbers, indices != 1, indices);
  EXPECT_THAT(numbers, ElementsAre(10, 2, 30));
  static_assert(!std::is_convertible_v<KE::simd<double, 4>, KE::simd<float, 4>>);
}

TYPED_TEST(numbers, sycls_functions_need_no_header_of_their_own) {
  const auto found = computed<TypeParam, double>(2, [](int i) {
    return i == 0 ? sycl::cbrt(8.0) : sycl::isinf(1.0 / (i - 1)) + double{Kokkos::imag(KE::half_t(3))};
  });
  EXPECT_THAT(found, ElementsAre(testing::DoubleEq(2), 1));
}

TYPED_TEST(numbers, special_functions_agree_with_the_standard_library_on_the_real_axis) {
  const auto place = [](int i) { return 0.3 + i * i * 0.11; };
  const auto found =
      computed<TypeParam, Kokkos::Array<complex, 6>>(17, [=](int i) -> Kokkos::Array<complex, 6> {
        const complex z = place(i);
        return {KE::cyl_bessel_h10(z),
                KE::cyl_bessel_h21(z),
                KE::cyl_bessel_i1(-z),
                KE::cyl_bessel_k0(z),
                KE::erf(z),
                KE::expint1(z.real())};
      });
  for (int i = 0; i < 17; ++i) {
    const double x = place(i);
    const complex right[] = {{std::cyl_bessel_j(0, x), std::cyl_neumann(0, x)},
                             {std::cyl_bessel_j(1, x), -std::cyl_neumann(1, x)},
                             -std::cyl_bessel_i(1, x),
                             std::cyl_bessel_k(0, x),
                             std::erf(x),
                             -std::expint(-x)};
    for (int k = 0; k < 6; ++k)
      EXPECT_LT(abs(found[i][k] - right[k]), 1e-12 * abs(right[k])) << "function " << k << " at " << x;
  }
}

struct triple {
  int parts[3];

  friend triple operator+(const triple& a, const triple& b) {
    return {{a.parts[0] + b.parts[0], a.parts[1] + b.parts[1], a.parts[2] + b.parts[2]}};
  }
};

TYPED_TEST(numbers, an_atomic_on_a_large_type_is_indivisible) {
  const Kokkos::View<triple*, TypeParam> sums("sums", 2);
  const auto torn = computed<TypeParam, int>(2000, [=](int i) {
    const triple old = Kokkos::atomic_fetch_add(&sums(i % 2), triple{{1, 2, 3}});
    return old.parts[1] != 2 * old.parts[0] || old.parts[2] != 3 * old.parts[0];
  });
  EXPECT_THAT(torn, testing::Each(0));
  for (const triple& sum : values_of(sums)) EXPECT_THAT(sum.parts, ElementsAre(1000, 2000, 3000));
}

TYPED_TEST(numbers, adding_to_a_complex_number_mixes_with_other_atomics) {
  constexpr int count = 100'000;
  const Kokkos::View<complex*, TypeParam> sum("sum", 1);
  const auto found = computed<TypeParam, complex>(count, [=](int i) {
    return i % 2 == 0 ? Kokkos::atomic_fetch_add(&sum(0), complex(1, 2))
                      : Kokkos::atomic_exchange(&sum(0), 0);
  });
  complex total = values_of(sum)[0];
  for (int i = 1; i < count; i += 2) total += found[i];
  EXPECT_EQ(total, complex(0.5 * count, count));
  EXPECT_TRUE(std::all_of(found.begin(), found.end(), [](complex z) { return z.imag() == 2 * z.real(); }));
}

/// The tests are built with warnings as errors.
int side() {
  KOKKOS_IF_ON_DEVICE((return 1;))
  KOKKOS_IF_ON_HOST((return 2;))
}

TYPED_TEST(numbers, a_function_may_return_only_from_a_branch_for_each_side) {
  EXPECT_THAT((computed<TypeParam, int>(1, [](int) { return side(); })),
              ElementsAre(std::is_same_v<TypeParam, Kokkos::SYCL> ? 1 : 2));
}

}  // namespace
