// What a kernel may call: vectors, the builtin functions, the C++ library, and output.
#include "compiler/inputs/look_alikes.hpp"
#include "kernels/kernel_test.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdio>
#include <numbers>

namespace {

using std::size_t;
using testing::ElementsAre;

template <typename V>
auto elements_of(const V& v) {
  return tabulate(V::size(), [&](int i) { return v[i]; });
}

// Operands are captured, so that the device computes with them and not the compiler.

using vectors = kernel_test;

TEST_F(vectors, OperatorsActOnEachElementAndComparisonsGiveMasks) {
  const auto found = on_device([a = sycl::float4(1, 2, 3, 4), b = sycl::int4(8, 4, 2, 1)] {
    sycl::int4 c = (b << 1 | 1) % 7;
    c += 10;
    return sycl::int16((2 * a - 0.5F).convert<int, sycl::rounding_mode::rte>(), c, a > 2, !(b & 6));
  });
  EXPECT_THAT(elements_of(found), ElementsAre(2, 4, 6, 8, 13, 12, 15, 13, 0, 0, -1, -1, -1, 0, 0, -1));
}

TEST_F(vectors, ASwizzleReadsAllItsElementsBeforeItWritesAny) {
  const auto found = on_device([start = sycl::int8(0, 1, 2, 3, 4, 5, 6, 7)] {
    sycl::int8 v = start;
    v.lo() = v.swizzle<3, 2, 1, 0>();
    v.hi().even() += v.swizzle<0, 0>() * 10;
    v.s7() = v.y();
    return v;
  });
  EXPECT_THAT(elements_of(found), ElementsAre(3, 2, 1, 0, 34, 5, 36, 2));
}

TEST_F(vectors, ThreeElementsTakeTheRoomOfFourButLoadAndStoreOnlyThree) {
  static_assert(sizeof(sycl::float3) == 16 && alignof(sycl::float3) == 16);
  auto* const data = shared<float>(7);
  std::copy_n(std::array<float, 7>{1, 0, 0, 0, 2, 0, 9}.begin(), 7, data);
  q.single_task([=] {
     sycl::float3 x;
     sycl::float3 y;
     x.load(0, sycl::global_ptr<const float>(data));
     y.load(1, data);
     (sycl::cross(x, y) + sycl::dot(y, y) + sycl::length(y)).store(1, sycl::global_ptr<float>(data));
   }).wait();
  EXPECT_THAT(std::vector(data, data + 7), ElementsAre(1, 0, 0, 6, 6, 8, 9));
}

TEST_F(vectors, FloatsBecomeTheNearestIntegersByDefault) {
  const auto found = on_device([x = sycl::float4(3.8F, -3.8F, 2.5F, 0.2F)] { return x.convert<int>(); });
  EXPECT_THAT(elements_of(found), ElementsAre(4, -4, 2, 0));
}

TEST_F(vectors, ABfloat16IsConvertedAsAFloatingPointNumber) {
  using sycl::ext::oneapi::bfloat16;
  using enum sycl::rounding_mode;
  const auto found = on_device([x = sycl::float2(1.75F, -1.001F)] {
    const auto nearest = x.convert<bfloat16>();
    return sycl::float8(nearest.convert<float>(), x.convert<bfloat16, rtn>().convert<float>(),
                        nearest.convert<int>().convert<float>(),
                        nearest.convert<int, rtz>().convert<float>());
  });
  EXPECT_THAT(elements_of(found), ElementsAre(1.75, -1, 1.75, -1.0078125, 2, -1, 1, -1));
}

TEST_F(vectors, AnMarrayHasAnyLengthAndComparesToBools) {
  const auto found = on_device([m = sycl::marray<short, 5>(5, -4, 3, -2, 1)] {
    return sycl::select(sycl::abs(m), sycl::clamp(m, short{-3}, short{0}) * 10, m < -2 || m == 1);
  });
  EXPECT_THAT(elements_of(found), ElementsAre(5, -30, 3, 2, 0));
}

TEST_F(vectors, TheElementsOfAnMarrayMayBeVecsOrMarrays) {
  using matrix = sycl::marray<sycl::mint2, 2>;
  static_assert(sizeof(matrix) == 16 && sizeof(sycl::marray<sycl::int4, 2>) == 32);
  const auto found = on_device([v = sycl::int2(1, 2), m = sycl::mint2(3, 4)] {
    const auto vecs = sycl::marray<sycl::int2, 2>(v, v.swizzle<1, 0>()) * v;
    const matrix rows = m + matrix(m, m * 10);
    return sycl::int8(vecs[0], vecs[1], rows[0][0], rows[0][1], rows[1][0], rows[1][1]);
  });
  EXPECT_THAT(elements_of(found), ElementsAre(1, 4, 2, 2, 6, 8, 33, 44));
}

TEST_F(vectors, BracesConvertTheOnlyElementAsTheyDoSeveral) {
  const auto found = on_device([whole = -6, fine = 2.75] {
    return sycl::float4{sycl::vec<float, 1>{whole}, sycl::vec<int, 1>{fine}[0],
                        sycl::marray<float, 1>{whole}[0], fine};
  });
  EXPECT_THAT(elements_of(found), ElementsAre(-6, 2, -6, 2.75));
}

TEST_F(vectors, AnAssignmentTakesAListInBraces) {
  const auto found = on_device([one = 1] {
    sycl::int2 v(10, 20);
    v += {one, 2};
    v.swizzle<1, 0>() *= {2, 3};
    sycl::int2 w;
    w.swizzle<1, 0>() = {one, 2};
    sycl::mint2 m(10, 20);
    m -= {one, 2};
    sycl::id<2> i(10, 20);
    i /= {2, 5};
    return sycl::int8(v, w, m[0], m[1], i[0], i[1]);
  });
  EXPECT_THAT(elements_of(found), ElementsAre(33, 44, 2, 1, 9, 18, 5, 4));
}

static_assert((~sycl::marray<bool, 2>(true, false))[0] && (~sycl::int2(5, 0))[0] == -6);

TEST_F(vectors, NarrowFloatsRoundToNearestEven) {
  if (!q.get_device().has(sycl::aspect::fp16)) GTEST_SKIP() << "the device has no fp16";
  static_assert(std::is_convertible_v<sycl::ext::oneapi::bfloat16, sycl::half>);
  const auto found = on_device([big = 2048.0F, one = 1.0F] {
    const sycl::ext::oneapi::bfloat16 coarse = big / 8;
    return std::array<float, 5>{sycl::half(big) + sycl::half(one), sycl::half(big) + sycl::half(3 * one),
                                sycl::sqrt(sycl::half2(big * 2)).y(), coarse + decltype(coarse)(one),
                                coarse + decltype(coarse)(3 * one)};
  });
  EXPECT_THAT(found, ElementsAre(2048, 2052, 64, 256, 260));
}

using builtins = kernel_test;

template <typename T>
bool clamp(T, T, T);
// The builtin of that name does not take a call that is meant for the user's function.
static_assert(std::is_same_v<decltype(clamp<sycl::half>(sycl::half(), 0, 1)), bool>);

namespace both {
using namespace std;
using namespace sycl;
static_assert(std::is_same_v<decltype(sqrt(2.0L)), long double>);
}  // namespace both

TEST_F(builtins, ACallThatNamesItsTypeConvertsEveryArgumentToIt) {
  const auto found = on_device([i = -1, size = size_t{9}] {
    using namespace std;
    using namespace sycl;
    return std::array{min<int>(i, size), max<int>(i, size), min<int>(size, i), sycl::clamp<int>(i, 0, size)};
  });
  EXPECT_THAT(found, ElementsAre(-1, 9, -1, 0));
}

TEST_F(builtins, WideIntegersRoundToTheNearestFloat) {
  // At every magnitude: an exact value, the ties on each side of an odd float, and their neighbours.
  std::vector<std::uint64_t> values{0, UINT64_MAX};
  for (unsigned shift = 0; shift < 64; ++shift) {
    for (const std::uint64_t leading : {0x8000'0000U, 0x8000'0080U, 0x8000'0180U, 0xffff'ff80U}) {
      const std::uint64_t value = leading << 32U >> shift;
      values.insert(values.end(), {value - 1, value, value + 1, -value - 1, -value, -value + 1});
    }
  }
  auto* const input = shared<std::uint64_t>(values.size());
  std::ranges::copy(values, input);
  const auto convert = [input](size_t i) {
    return std::array{static_cast<float>(input[i]), static_cast<float>(static_cast<std::int64_t>(input[i]))};
  };
  EXPECT_EQ(in_each_item(sycl::range(values.size()), convert), tabulate(values.size(), convert));
}

TEST_F(builtins, IntegerFunctionsAreExactAtTheEdges) {
  const auto found = on_device([top = INT_MAX, low = INT_MIN, zero = 0U, wide = ~0UL] {
    return std::array<long, 10>{sycl::add_sat(top, 1),
                                sycl::sub_sat(low, 1),
                                sycl::hadd(top, top),
                                sycl::mad_sat(top, 2, low),
                                sycl::clz(zero),
                                sycl::ctz(low),
                                sycl::rotate(low, 33),
                                sycl::upsample(short(top), ushort(zero)),
                                static_cast<long>(sycl::mul_hi(wide, wide)),
                                static_cast<long>(sycl::popcount(wide))};
  });
  EXPECT_THAT(found, ElementsAre(INT_MAX, INT_MIN, INT_MAX, INT_MAX - 1, 32, 31, 1, -65536, -2, 64));
}

/// X(SYCL's limit in ulps, the call on the device, the same in long double), for x and y between 0 and 1.
// clang-format off
#define FOR_EACH_MATHS_CASE(X)                                                                                  \
  X(4, sycl::sin(100 * x), sinl(T(100 * x)))       X(4, sycl::cos(100 * x), cosl(T(100 * x)))                   \
  X(5, sycl::tan(3 * x), tanl(T(3 * x)))           X(4, sycl::asin(x), asinl(x))                                \
  X(4, sycl::acos(x), acosl(x))                    X(6, sycl::atan2(x, -y), atan2l(x, -y))                      \
  X(4, sycl::sinh(x), sinhl(x))                    X(5, sycl::tanh(x), tanhl(x))                                \
  X(3, sycl::exp(-32 * x), expl(-32 * x))          X(3, sycl::exp10(x), powl(10, x))                            \
  X(3, sycl::expm1(x), expm1l(x))                  X(3, sycl::log(x), logl(x))                                  \
  X(3, sycl::log2(x), log2l(x))                    X(2, sycl::log1p(x), log1pl(x))                              \
  X(16, sycl::pow(x, 8 * y), powl(x, 8 * y))       X(16, sycl::pown(x, -9), powl(x, -9))                        \
  X(16, sycl::rootn(-x, 5), -powl(x, 0.2L))        X(3, sycl::sqrt(x), sqrtl(x))                                \
  X(2, sycl::rsqrt(x), 1 / sqrtl(x))               X(2, sycl::cbrt(x), cbrtl(x))                                \
  X(4, sycl::hypot(x, y), hypotl(x, y))            X(16, sycl::erfc(x), erfcl(x))                               \
  X(16, sycl::tgamma(x), tgammal(x))               X(4, sycl::sinpi(x), sinl(pi * x))                           \
  X(5, sycl::atanpi(x), atanl(x) / pi)             X(0, sycl::fmod(x, y), fmodl(x, y))                          \
  X(0, sycl::rint(8 * x), rintl(8 * x))            X(3, std::exp(x), expl(x))                                   \
  X(0, std::remainder(x, y), remainderl(x, y))     X(16, std::erf(x), erfl(x))
// clang-format on

template <typename T>
class precision : public kernel_test {};
using real_types = testing::Types<float, double>;
TYPED_TEST_SUITE(precision, real_types);

TYPED_TEST(precision, MathsFunctionsStayWithinTheirLimits) {
  using T = TypeParam;
  constexpr long double pi = std::numbers::pi_v<long double>;
  constexpr size_t count = 200;
  T* const inputs = this->template shared<T>(count + 1);
  for (size_t i = 0; i <= count; ++i)
    inputs[i] = static_cast<T>(std::fmod(0.6180339887 * static_cast<double>(i + 1), 1));
  const auto found = this->in_each_item(sycl::range(count), [=](sycl::id<1> i) {
    const T x = inputs[i];
    const T y = inputs[i + 1];
#define X(limit, call, exact) call,
    return std::array{FOR_EACH_MATHS_CASE(X)};
#undef X
  });
  const auto check = [](int limit, const char* call, T x, T result, long double exact) {
    const long double ulp = ldexpl(std::numeric_limits<T>::epsilon(), exact == 0 ? -100 : ilogbl(exact));
    EXPECT_LE(fabsl(result - exact), limit * ulp) << call << " at x = " << x;
  };
  for (size_t i = 0; i < count; ++i) {
    const T x = inputs[i];
    const T y = inputs[i + 1];
    const T* result = found[i].data();
#define X(limit, call, exact) check(limit, #call, x, *result++, exact);
    FOR_EACH_MATHS_CASE(X)
#undef X
  }
}

TEST_F(builtins, FunctionsWithASecondResultWriteIt) {
  const auto found = on_device([x = -6.25F] {
    float floor = 0;
    float whole = 0;
    int exponent = 0;
    int quotient = 0;
    const sycl::float4 first(sycl::fract(x, &floor), sycl::modf(x, sycl::private_ptr<float>(&whole)),
                             sycl::frexp(x, &exponent), sycl::remquo(x, 2.0F, &quotient));
    return sycl::float8(first, floor, whole, exponent, quotient);
  });
  EXPECT_THAT(elements_of(found), ElementsAre(0.75, -0.25, -0.78125, -0.25, -7, -6, 3, -3));
}

TEST_F(builtins, RemquoGivesSevenBitsOfTheQuotient) {
  const auto found = on_device([x = sycl::float8(100, -100, 100, 1e10F, 127.5F, 9, 3e38F, 1),
                                y = sycl::float8(1, 3, -7, 3, 1, 2, 2e37F, 0)] {
    sycl::int8 quotients;
    sycl::remquo(x, y, &quotients);
    return quotients;
  });
  EXPECT_THAT(elements_of(found), ElementsAre(100, -33, -14, 3333333333 % 128, 0, 4, 15, 0));
}

TEST_F(builtins, SmoothstepOfHalvesRoundsAsItsFormulaDoes) {
  if (!q.get_device().has(sycl::aspect::fp16)) GTEST_SKIP() << "the device has no fp16";
  const sycl::half low = 0.1, high = 0.9, x = 0.247;
  const sycl::half t = (x - low) / (high - low);
  EXPECT_EQ(on_device([=] { return sycl::smoothstep(low, high, x); }), t * t * (3 - 2 * t));
}

static_assert(std::is_same_v<sycl::cl_half4, sycl::vec<sycl::cl_half, 4>>);

TEST_F(builtins, TakeTheSpecificationsTemplateArgumentsAndWhatConvertsToAHalf) {
  if (!q.get_device().has(sycl::aspect::fp16)) GTEST_SKIP() << "the device has no fp16";
  struct wrapped {
    operator sycl::half() const { return 9; }
  };
  static_assert(std::is_same_v<decltype(sycl::sqrt(wrapped())), sycl::half>);
  static_assert(std::is_same_v<decltype(sycl::nan(std::integral_constant<std::uint16_t, 1>())), sycl::half>);
  float* out = shared<float>(7);
  q.single_task([=] {
    int quotient = 0;
    out[0] = sycl::sqrt(wrapped());
    out[1] = sycl::fract<float*>(2.25F, out + 2);
    out[3] = sycl::remquo<int*>(7.0F, 3.0F, &quotient);
    out[4] = quotient;
    out[5] = sycl::step<sycl::float2>(1.0F, sycl::float2(0, 2))[1];
    out[6] = sycl::smoothstep<sycl::mfloat2>(0.0F, 2.0F, sycl::mfloat2(1, 2))[0];
  });
  q.wait();
  EXPECT_EQ(std::vector(out, out + 7), (std::vector<float>{3, 0.25, 2, 1, 2, 1, 0.5}));
}

TEST_F(builtins, NansAndInfinitiesAreRecognisedAndNativeFunctionsAreClose) {
  const auto found = on_device([v = sycl::float4(NAN, INFINITY, -0.0F, 2)] {
    const sycl::float4 scalars(sycl::fmax(v.x(), v.w()), sycl::native::exp2(v.w()),
                               sycl::native::divide(v.w(), 8.0F), sycl::native::cos(v.z()));
    return sycl::int16(sycl::isnan(v), sycl::isfinite(v), sycl::signbit(sycl::fmin(v, 1.0F)),
                       sycl::round(scalars * 100).convert<int>());
  });
  EXPECT_THAT(elements_of(found), ElementsAre(-1, 0, 0, 0, 0, 0, -1, -1, 0, 0, -1, 0, 200, 400, 25, 100));
}

using standard_library = kernel_test;

TEST_F(standard_library, ComplexNumbersAgreeWithTheHost) {
  const auto compute = [z = std::complex(0.5, -1.5), w = std::complex(2.0F, 0.25F)] {
    return std::array<std::complex<double>, 6>{z * z / (z + 1.0),
                                               std::exp(z),
                                               std::sqrt(z),
                                               std::pow(z, z),
                                               std::polar(std::abs(z), std::arg(z)),
                                               std::complex<double>(std::log(w) / w)};
  };
  const auto found = on_device(compute);
  for (size_t i = 0; i < found.size(); ++i)
    EXPECT_LT(std::abs(found[i] - compute()[i]), i < 5 ? 1e-14 : 1e-6) << i;
}

TEST_F(standard_library, ArraysAndAlgorithmsWork) {
  const auto found = on_device([start = std::array{5, 3, 9, 1, 7}] {
    std::array values = start;
    std::swap(values.front(), *std::ranges::max_element(values));
    std::reverse(values.begin() + 1, values.end());
    values[2] += static_cast<int>(std::ranges::count_if(values, [](int x) { return x > 4; }));
    return values;
  });
  EXPECT_THAT(found, ElementsAre(9, 7, 4, 5, 3));
}

TEST_F(standard_library, AlgorithmsWalkOnlyTheBoxOfARangedAccessor) {
  std::array values{0, 1, 2, 3, 4, 5, 6, 7, 8};
  {
    sycl::buffer grid(values.data(), sycl::range(3, 3));
    q.submit([&](sycl::handler& group) {
      const sycl::accessor corner(grid, group, sycl::range(2, 2), sycl::id(1, 1));
      static_assert(std::random_access_iterator<decltype(corner.begin())>);
      group.single_task([=] {
        std::reverse(corner.begin(), corner.end());
        corner.begin()[2] += static_cast<int>(corner.cend() - corner.begin()) * 10;
      });
    });
  }
  EXPECT_THAT(values, ElementsAre(0, 1, 2, 3, 8, 7, 6, 45, 4));
}

TEST_F(standard_library, CodeThatOnlyLooksUnfitForADeviceGivesTheHostsAnswers) {
  const auto compute = [x = 2] {
#define X(function) look_alike::function(x),
    return std::array{FOR_EACH_LOOK_ALIKE(X)};
#undef X
  };
  EXPECT_EQ(on_device(compute), compute());
}

class output : public kernel_test {
protected:
  template <typename CommandGroup>
  std::string printed_by(const CommandGroup& command_group) {
    testing::internal::CaptureStdout();
    q.submit(command_group).wait();
    return testing::internal::GetCapturedStdout();
  }
};

TEST_F(output, PrintfTakesIntegersFloatsAndStrings) {
  const std::string text = printed_by([](sycl::handler& group) {
    group.parallel_for(4, [](sycl::id<1> i) {
      assert(i < 4);
      if (i == 2)
        std::printf("%s %d %lu %5.2f\n", "item", -static_cast<int>(i), i[0] << 40,
                    1.5F * static_cast<float>(i));
    });
  });
  EXPECT_EQ(text, "item -2 2199023255552  3.00\n");
}

TEST_F(output, AStreamFormatsAsTheStandardStreamsDo) {
  const std::string text = printed_by([](sycl::handler& group) {
    const sycl::stream out(512, 128, group);
    group.single_task([=] {
      out << "a string of some length " << 'c' << true << std::uint8_t{65} << ' ' << -3L << sycl::endl;
      out << sycl::hex << sycl::showbase << 255 << ' ' << -1 << sycl::dec << sycl::setw(12) << "ten letters"
          << sycl::endl;
      out << sycl::fixed << sycl::setprecision(2) << 0.125 << ' ' << sycl::float2(1, 2) << sycl::id(3, 4);
    });
  });
  EXPECT_EQ(text, "a string of some length ctrue65 -3\n0xff 0xffffffff ten letters\n0.12 {1.00, 2.00}{3, 4}");
}

TEST_F(output, AStreamTakesABfloat16AloneOrAsAnElement) {
  using sycl::ext::oneapi::bfloat16;
  const std::string text = printed_by([](sycl::handler& group) {
    const sycl::stream out(64, 64, group);
    group.single_task([=] { out << bfloat16(1.5F) << sycl::marray<bfloat16, 2>(bfloat16(-0.25F)); });
  });
  EXPECT_EQ(text, "1.5{-0.25, -0.25}");
}

TEST_F(output, LinesOfDifferentWorkItemsAreNeverMixed) {
  std::istringstream text(printed_by([](sycl::handler& group) {
    const sycl::stream out(4096, 64, group);
    group.parallel_for(sycl::range(10, 10), [=](sycl::item<2> it) {
      out << it[0] << it[1] << " is " << it.get_linear_id() << sycl::endl;
    });
  }));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  std::ranges::sort(lines);
  EXPECT_EQ(lines, tabulate(100, [](size_t i) {
              return (i < 10 ? "0" : "") + std::to_string(i) + " is " + std::to_string(i);
            }));
}

TEST_F(output, AStreamThatIsTooSmallSaysSo) {
  testing::internal::CaptureStderr();
  const std::string text = printed_by([](sycl::handler& group) {
    const sycl::stream out(10, 10, group);
    group.parallel_for(1000, [=](sycl::id<1>) { out << 'x'; });
  });
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::HasSubstr("sycl::stream of 10 bytes was too small"));
  EXPECT_THAT(text, testing::MatchesRegex("x{10,999}"));
}

TEST_F(kernel_test, lengths_and_directions_neither_overflow_nor_underflow) {
  const auto check = [&](auto... scales) {
    using T = std::common_type_t<decltype(scales)...>;
    T* const scale = shared<T>();
    for (const T each : {scales...}) {
      *scale = each;
      const auto found = on_device([=] {
        const sycl::vec<T, 2> p(3 * *scale, -4 * *scale);
        return std::array{sycl::length(p) / *scale, sycl::distance(p, -p / 2) / *scale,
                          sycl::normalize(p).y(), sycl::length(p.y()) / *scale};
      });
      EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(1e-5), {5.0, 7.5, -0.8, 4.0})) << each;
    }
  };
  check(0x1p125F, 1e20F, 1.0F, 1e-20F, 1e-25F, 0x1p-125F);
  check(0x1p1020, 1e160, 1e-160, 0x1p-1020);
  float* const edge = shared<float>(2);
  edge[1] = INFINITY;
  EXPECT_THAT(on_device([=] {
                const sycl::float2 none(edge[0], edge[0]);
                const sycl::float2 endless(5, -edge[1]);
                return std::array{sycl::length(none), sycl::normalize(none).x(), sycl::length(endless),
                                  sycl::normalize(endless).x(), sycl::normalize(endless).y()};
              }),
              ElementsAre(0, 0, INFINITY, 0, testing::FloatEq(-1)));
}

TEST(half, arithmetic_with_an_integer_overflows_only_if_its_result_does) {
  EXPECT_EQ(sycl::half(0.25F) * 131072, 32768);
  EXPECT_EQ(sycl::half(1024) / 131072, 0x1p-7F);
}

}  // namespace
