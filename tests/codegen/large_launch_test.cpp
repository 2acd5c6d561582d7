// Launches and transfers that are large enough for a GPU to coarsen, split or stage them.
#include <gtest/gtest.h>
#include <sycl/sycl.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

namespace {

using std::size_t;

constexpr int untouched = -77;
constexpr size_t guard = 4096;

int input_at(size_t i) { return static_cast<int>(i * 2654435761U % 1009); }

class large_launch : public testing::Test {
protected:
  /// More than enough to fill the device with coarse threads.
  size_t many() const {
    return queue.get_device().get_info<sycl::info::device::max_compute_units>() * size_t{10'000};
  }

  /// `launch(in, out)` must write `expected(i)` to each of `count` places and nothing beyond them. It runs
  /// several times, because a GPU tries different code on the first few launches.
  template <typename Launch, typename Expected>
  void expect_results(size_t count, Launch launch, Expected expected) {
    std::vector<int> host(count + guard);
    std::vector<int> wanted(host.size(), untouched);
    for (size_t i = 0; i < count; ++i) {
      host[i] = input_at(i);
      wanted[i] = expected(i);
    }
    int* in = sycl::malloc_device<int>(host.size(), queue);
    int* out = sycl::malloc_device<int>(host.size(), queue);
    queue.copy(host.data(), in, host.size()).wait();
    for (int round = 0; round < 4; ++round) {
      queue.fill(out, untouched, host.size());
      launch(static_cast<const int*>(in), out);
      queue.copy(out, host.data(), host.size()).wait();
      const size_t wrong = std::mismatch(host.begin(), host.end(), wanted.begin()).first - host.begin();
      ASSERT_EQ(wrong, host.size()) << "in round " << round << ": " << host[wrong] << " is not "
                                    << wanted[wrong];
    }
    sycl::free(in, queue);
    sycl::free(out, queue);
  }

  template <size_t Bytes>
  void expect_fill(size_t misalignment) {
    std::array<unsigned char, Bytes> pattern{};
    std::iota(pattern.begin(), pattern.end(), 1);
    constexpr size_t count = 70'001;
    std::vector<unsigned char> found(misalignment + count * Bytes + guard);
    std::vector<unsigned char> wanted = found;
    for (size_t i = 0; i < count * Bytes; ++i) wanted[misalignment + i] = pattern[i % Bytes];
    auto* memory = sycl::malloc_device<unsigned char>(found.size(), queue);
    queue.memset(memory, 0, found.size());
    queue.fill(memory + misalignment, pattern, count);
    queue.memcpy(found.data(), memory, found.size()).wait();
    EXPECT_TRUE(found == wanted) << Bytes << " bytes at " << misalignment;
    sycl::free(memory, queue);
  }

  sycl::queue queue{sycl::property::queue::in_order()};
};

TEST_F(large_launch, every_work_item_of_an_odd_range_runs_exactly_once) {
  const size_t n = many() + 3;
  expect_results(
      n, [&](const int* in, int* out) { queue.parallel_for(n, [=](sycl::id<1> i) { out[i] += in[i] + 1; }); },
      [](size_t i) { return untouched + input_at(i) + 1; });
}

TEST_F(large_launch, work_items_that_branch_on_data_each_take_their_own_way) {
  const size_t n = many() + 5;
  expect_results(
      n,
      [&](const int* in, int* out) {
        queue.parallel_for(n, [=](sycl::id<1> i) {
          int value = in[i];
          if (value % 3 == 0) return;
          if (value % 3 == 1) value = in[n - 1 - i] / value;
          out[i] = value;
        });
      },
      [&](size_t i) {
        const int value = input_at(i);
        return value % 3 == 0 ? untouched : value % 3 == 1 ? input_at(n - 1 - i) / value : value;
      });
}

TEST_F(large_launch, a_stencil_is_right_on_its_edges) {
  constexpr size_t width = 203;
  const size_t height = many() / width + 2;
  const auto stencil = [=](auto at, size_t y, size_t x) {
    const size_t i = y * width + x;
    return y == 0 || x == 0 || y == height - 1 || x == width - 1
               ? -1
               : at(i - width) + 2 * at(i + width) - at(i + 1);
  };
  expect_results(
      width * height,
      [&](const int* in, int* out) {
        queue.parallel_for(sycl::range(height, width), [=](sycl::item<2> at) {
          out[at.get_linear_id()] = stencil([=](size_t i) { return in[i]; }, at[0], at[1]);
        });
      },
      [&](size_t i) { return stencil(input_at, i / width, i % width); });
}

TEST_F(large_launch, a_slow_axis_may_be_longer_than_a_cuda_grid) {
  for (const sycl::range<3> space : {sycl::range<3>(70'001, 1, 1), sycl::range<3>(2, 70'001, 3)}) {
    expect_results(
        space.size(),
        [&](const int*, int* out) {
          queue.parallel_for(sycl::nd_range(space, sycl::range(1, 1, 1)), [=](sycl::nd_item<3> item) {
            out[item.get_global_linear_id()] = static_cast<int>(item.get_group_linear_id());
          });
        },
        [](size_t i) { return static_cast<int>(i); });
  }
}

TEST_F(large_launch, work_groups_keep_their_local_memory_to_themselves) {
  constexpr size_t group = 96;
  const size_t n = (many() / group | 3) * group;
  expect_results(
      n,
      [&](const int* in, int* out) {
        queue.submit([&](sycl::handler& h) {
          const sycl::local_accessor<int> tile(group, h);
          h.parallel_for(sycl::nd_range<1>(n, group), [=](sycl::nd_item<1> item) {
            const size_t self = item.get_local_id(0);
            tile[self] = in[item.get_global_id(0)];
            sycl::group_barrier(item.get_group());
            if (self < group / 2 && tile[self] > tile[group - 1 - self])
              std::swap(tile[self], tile[group - 1 - self]);
            sycl::group_barrier(item.get_group());
            out[item.get_global_id(0)] =
                tile[self] + sycl::group_broadcast(item.get_group(), in[item.get_global_id(0)]);
          });
        });
      },
      [](size_t i) {
        const size_t first = i / group * group;
        const int mirror = input_at(first + group - 1 - i % group);
        return input_at(first) +
               (i % group < group / 2 ? std::min(input_at(i), mirror) : std::max(input_at(i), mirror));
      });
}

TEST_F(large_launch, a_work_group_may_use_all_of_the_local_memory) {
  const size_t words = queue.get_device().get_info<sycl::info::device::local_mem_size>() / sizeof(int);
  expect_results(
      1,
      [&](const int* in, int* out) {
        queue.submit([&](sycl::handler& h) {
          const sycl::local_accessor<int> all(words, h);
          h.parallel_for(sycl::nd_range<1>(2, 2), [=](sycl::nd_item<1> item) {
            if (item.get_local_id(0) == 1) all[words - 1] = in[0] + 5;
            sycl::group_barrier(item.get_group());
            if (item.get_local_id(0) == 0) out[0] = all[words - 1];
          });
        });
      },
      [](size_t) { return input_at(0) + 5; });
}

TEST_F(large_launch, each_launch_gets_its_own_closure_however_large) {
  std::array<int, 5000> table{};
  expect_results(
      2 * table.size(),
      [&](const int*, int* out) {
        for (const size_t first : {size_t{0}, table.size()}) {
          std::iota(table.begin(), table.end(), first);
          queue.parallel_for(table.size(), [=](sycl::id<1> i) { out[first + i] = table[i]; });
        }
      },
      [](size_t i) { return static_cast<int>(i); });
}

TEST_F(large_launch, each_of_a_run_of_kernels_sees_all_that_the_last_one_wrote) {
  constexpr int steps = 100;
  const size_t n = many();
  expect_results(
      2 * n,
      [&](const int* in, int* out) {
        queue.copy(in, out, n);
        // The first groups read what the last groups wrote. Within one allocation, no load is read-only.
        for (int step = 0; step < steps; ++step) {
          const int* from = out + step % 2 * n;
          int* to = out + (1 - step % 2) * n;
          queue.parallel_for(n, [=](sycl::id<1> i) { to[i] = from[n - 1 - i] + 1; });
        }
      },
      [&](size_t i) { return i < n ? input_at(i) + steps : input_at(2 * n - 1 - i) + steps - 1; });
}

TEST_F(large_launch, megabytes_of_ordinary_host_memory_survive_the_round_trip) {
  constexpr size_t n = 5'000'011;
  expect_results(n, [&](const int* in, int* out) { queue.copy(in, out, n); }, input_at);
}

TEST_F(large_launch, a_fill_takes_a_pattern_of_any_size_at_any_address) {
  for (const size_t misalignment : {0, 1, 8}) {
    expect_fill<2>(misalignment);
    expect_fill<3>(misalignment);
    expect_fill<4>(misalignment);
    expect_fill<8>(misalignment);
    expect_fill<16>(misalignment);
    expect_fill<40>(misalignment);
  }
}

}  // namespace
