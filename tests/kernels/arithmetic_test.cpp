// Division, loops and private arrays, which a GPU's specialised code treats in ways of its own. These tests
// run with SPOKE_SPECIALISE=eager too.
#include "kernels/kernel_test.hpp"

#include <bit>
#include <cmath>
#include <numeric>
#include <random>

namespace {

using std::size_t;

template <typename T>
using bits_of = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// Of every size, with many at the ends of the range, and many whose digits are nearly all alike.
template <typename T>
T awkward_number(std::mt19937_64& random) {
  using bits = bits_of<T>;
  constexpr int digits = std::numeric_limits<T>::digits - 1;
  constexpr bits all_digits = (bits{1} << digits) - 1;
  constexpr bits top = 2 * std::numeric_limits<T>::max_exponent - 1;
  const bits few = random() % 3;
  const std::array<bits, 4> fractions{few, all_digits - few, bits(random() & all_digits),
                                      bits(random() & all_digits)};
  const std::array<bits, 8> exponents{few,     top - few,     bits(random() % 64),       bits(random() % top),
                                      top / 2, top / 2 + few, top - bits(random() % 12), top / 2 - few};
  const bits sign = random() % 2;
  const bits exponent = exponents.at(random() % exponents.size());
  return std::bit_cast<T>(bits((sign * (top + 1) + exponent) << digits | fractions.at(random() % 4)));
}

template <typename T>
bool is_same_number(T a, T b) {
  return std::bit_cast<bits_of<T>>(a) == std::bit_cast<bits_of<T>>(b) || (std::isnan(a) && std::isnan(b));
}

class division : public kernel_test {
protected:
  void SetUp() override {
    const sycl::backend backend = q.get_device().get_backend();
    if (backend != sycl::backend::ext_spoke_cpu && backend != sycl::backend::ext_oneapi_cuda)
      GTEST_SKIP() << "another driver need not round a division correctly";
  }

  /// Each work-item calls `operation` on `trips` pairs.
  template <typename T>
  void expect_as_on_host(size_t items, size_t trips, const auto& operation) {
    const size_t count = items * trips;
    T* const given = shared<T>(2 * count);
    T* const found = shared<T>(count);
    std::mt19937_64 random(count);
    std::generate_n(given, 2 * count, [&] { return awkward_number<T>(random); });
    q.parallel_for(items, [=](size_t item) {
       for (size_t i = item; i < item + count; i += items) found[i] = operation(given[i], given[count + i]);
     }).wait();
    for (size_t i = 0; i < count; ++i) {
      ASSERT_TRUE(is_same_number(found[i], operation(given[i], given[count + i])))
          << std::hexfloat << given[i] << " and " << given[count + i] << " gave " << found[i];
    }
  }

  void expect_as_on_host(const auto& operation) {
    // Few work-items, and then enough to fill a GPU.
    for (const auto [items, trips] : {std::pair<size_t, size_t>(512, 203), {size_t{1} << 18, 1}}) {
      expect_as_on_host<float>(items, trips, operation);
      expect_as_on_host<double>(items, trips, operation);
    }
  }
};

TEST_F(division, is_correctly_rounded_for_any_operands) {
  expect_as_on_host([](auto a, auto b) { return a / b; });
}

TEST_F(division, by_a_constant_is_correctly_rounded) {
  expect_as_on_host([](auto a, auto b) {
    using T = decltype(a);
    return b < 0 ? a / T(-3.3) : a / (2 - std::numeric_limits<T>::epsilon());
  });
}

TEST_F(division, passes_its_result_to_roots_and_further_divisions) {
  expect_as_on_host([](auto a, auto b) {
    const auto first = a / b;
    return (b / sycl::sqrt(sycl::fabs(first)) - first) / b;
  });
}

using loops = kernel_test;

TEST_F(loops, read_what_earlier_trips_stored) {
  constexpr int items = 256, length = 100;
  int* const rows = shared<int>(size_t{items} * length);
  std::fill_n(rows, items * length, 1);
  q.parallel_for(items, [=](int item) {
     int* const row = rows + static_cast<std::ptrdiff_t>(item) * length;
     for (int i = 3; i < length; ++i) row[i] += row[i - 3];
   }).wait();
  EXPECT_EQ(results(rows, size_t{items} * length),
            tabulate(size_t{items} * length, [](size_t i) { return static_cast<int>(i % length / 3 + 1); }));
}

TEST_F(loops, of_any_length_see_each_element_once_and_in_order) {
  constexpr int items = 300;
  unsigned* const data = shared<unsigned>(size_t{2} * items);
  std::iota(data, data + std::ptrdiff_t{2} * items, 1U);
  const auto digest = [=](size_t length) {
    unsigned sum = 0;
    for (size_t i = 0; i < length; ++i) sum = sum * 31 + data[2 * i] * data[length - i];
    for (size_t i = 0; i < items; ++i) sum = sum * 31 + data[i + 1];
    return sum;
  };
  EXPECT_EQ(in_each_item(sycl::range(items), [=](sycl::item<1> it) { return digest(it[0]); }),
            tabulate(items, digest));
}

using private_arrays = kernel_test;

TEST_F(private_arrays, that_are_indexed_by_data_belong_to_one_work_item) {
  const auto digest = [](size_t seed) {
    std::array<std::uint8_t, 13> counts{};
    std::array<std::uint64_t, 5> sums{};
    for (int round = 0; round < 6; ++round) {
      seed = seed * 6364136223846793005U + 1;
      sums[(seed >> 40) % 5] += seed + ++counts[(seed >> 50) % 13];
    }
    return sums[seed % 5] + counts[seed % 13];
  };
  const sycl::range<3> all(16, 96, 192);
  EXPECT_EQ(in_each_item(all, [=](sycl::item<3> it) { return digest(it.get_linear_id()); }),
            tabulate(all.size(), digest));
  const auto by_group = [=](sycl::nd_item<3> it) {
    return digest(it.get_group_linear_id() * 96 + it.get_local_linear_id());
  };
  EXPECT_EQ(in_each_item(sycl::nd_range<3>(all, {2, 3, 16}), by_group), tabulate(all.size(), digest));
}

}  // namespace
