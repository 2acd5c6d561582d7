// A GPU's threads need not match work-items one to one. These kernels have the shapes for which they do not.
#include "support/device_test.hpp"

#include <numeric>

namespace {

using layout = device_test;
using std::size_t;
using testing::Each;

const sycl::range<3> group_shapes[] = {{1, 16, 16}, {1, 1, 128}, {8, 4, 4}, {1, 6, 32}};

/// Differs for any two places.
unsigned name_of(const sycl::id<3>& place) { return (place[0] * 1031 + place[1]) * 1033 + place[2]; }

TEST_F(layout, work_items_that_read_one_tile_keep_their_own_results_and_lanes) {
  for (const sycl::range<3> shape : group_shapes) {
    const sycl::range<3> size = shape * sycl::range<3>(2, 20, 16);
    auto* const sums = shared<unsigned>(size.size());
    const size_t width = shape[2];
    q.submit([&](sycl::handler& h) {
      const sycl::local_accessor<unsigned> tile(shape.size(), h);
      h.parallel_for(sycl::nd_range<3>(size, shape), [=](sycl::nd_item<3> item) {
        const size_t rank = item.get_local_linear_id();
        tile[rank] = name_of(item.get_global_id());
        sycl::group_barrier(item.get_group());
        unsigned sum = 0;
        for (size_t k = 0; k < width; ++k) sum += tile[k] * (rank + k);
        const unsigned neighbour = sycl::permute_group_by_xor(item.get_sub_group(), tile[rank], 1);
        if (rank % 5 != 0) sums[item.get_global_linear_id()] = sum ^ neighbour;
      });
    });
    q.wait_and_throw();
    for (size_t index = 0; index < size.size(); ++index) {
      const sycl::id<3> place(index / size[2] / size[1], index / size[2] % size[1], index % size[2]);
      const sycl::id<3> local = place % sycl::id<3>(shape);
      const size_t rank = (local[0] * shape[1] + local[1]) * width + local[2];
      unsigned sum = 0;
      for (size_t k = 0; k < width; ++k) sum += (name_of(place - local) + k) * (rank + k);
      const unsigned neighbour = name_of(place ^ sycl::id<3>(0, 0, 1));
      ASSERT_EQ(sums[index], rank % 5 != 0 ? sum ^ neighbour : 0) << index << " in rows of " << width;
    }
  }
}

TEST_F(layout, the_work_items_of_a_small_launch_with_a_long_loop_know_their_places) {
  const unsigned* const ones = std::fill_n(shared<unsigned>(100), 100, 1U) - 100;
  for (const sycl::range<3> shape : group_shapes) {
    const sycl::range<3> size = shape * sycl::range<3>(1, 2, 3);
    auto* const right = shared<unsigned>(size.size());
    const unsigned trips = 99 + *ones;
    q.parallel_for(sycl::nd_range<3>(size, shape), [=](sycl::nd_item<3> item) {
      const sycl::sub_group lanes = item.get_sub_group();
      const bool agree =
          item.get_global_id() ==
              item.get_group().get_group_id() * sycl::id<3>(shape) + item.get_local_id() &&
          item.get_local_linear_id() ==
              lanes.get_group_linear_id() * lanes.get_max_local_range()[0] + lanes.get_local_linear_id() &&
          item.get_local_range() == shape && item.get_group_range(2) == 3;
      for (unsigned k = 0; k < trips; ++k) right[item.get_global_linear_id()] += agree ? ones[k] : 0;
    });
    EXPECT_THAT(results(right, size.size()), Each(trips)) << "in rows of " << shape[2];
  }
}

TEST_F(layout, each_work_item_runs_once_whatever_the_length_of_the_rows_that_it_divides_by) {
  constexpr int count = 5003;
  int* const in = shared<int>(count);
  int* const length = shared<int>();
  std::iota(in, in + count, 1);
  for (*length = 1; *length < 20; ++*length) {
    int* const out = shared<int>(count + 16);
    q.parallel_for(count, [=](sycl::id<1> at) {
      const int i = static_cast<int>(at);
      out[i] += in[i / *length] * 32 + in[i % *length];
    });
    std::vector<int> expected(count + 16);
    for (int i = 0; i < count; ++i) expected[i] = (i / *length + 1) * 32 + i % *length + 1;
    ASSERT_EQ(results(out, count + 16), expected) << "in rows of " << *length;
  }
}

template <typename T>
void add_atomically(T& to, T value) {
  sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>(to).fetch_add(value);
}

TEST_F(layout, every_addition_to_one_address_counts_whichever_lanes_make_it) {
  constexpr int count = 1000;
  auto* const sums = shared<float>(4);
  q.parallel_for(count, [=](sycl::id<1> at) {
    const int i = static_cast<int>(at);
    add_atomically(sums[0], static_cast<float>(i));
    for (int k = 1; k <= (i < 512 ? 3 : i % 4); ++k) add_atomically(sums[k], static_cast<float>(i));
  });
  std::vector<float> expected(4);
  for (int i = 0; i < count; ++i) {
    for (int k = 0; k <= (i < 512 ? 3 : i % 4); ++k) expected[k] += static_cast<float>(i);
  }
  EXPECT_EQ(results(sums, 4), expected);
}

}  // namespace
