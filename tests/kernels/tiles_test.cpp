// Products of tiles in local memory, which a GPU's specialised code shares between work-groups.
#include "support/device_test.hpp"

#include <cmath>

namespace {

constexpr int depth = 32;

int left_at(int row, int k) { return (row * 7 + k * 3) % 11; }
int right_at(int k, int column) { return (column * 5 + k) % 13; }

/// What a kernel does beside the product.
enum class twist {
  none,
  /// The matrices end inside the last work-groups.
  ragged,
  /// A tile is changed in place.
  doubled,
  /// Only some rows and some columns of work-groups change a tile.
  spoilt,
  /// The sums pass through a tile that each work-group has to itself.
  mirrored,
};

class tiles : public device_test {
protected:
  template <typename T, int Side, twist Twist, int Multiple = 4>
  void expect_product() {
    const auto units = q.get_device().get_info<sycl::info::device::max_compute_units>();
    const int rows_of_groups = Multiple * static_cast<int>(std::ceil(std::sqrt(units)));
    const sycl::range<2> all(std::size_t{Side} * rows_of_groups,
                             std::size_t{Side} * (rows_of_groups + Multiple));
    const int height = static_cast<int>(all[0]) - (Twist == twist::ragged ? 3 : 0);
    const int width = static_cast<int>(all[1]) - (Twist == twist::ragged ? Side + 1 : 0);
    T* const left = shared<T>(all[0] * depth);
    T* const right = shared<T>(all[1] * depth);
    T* const out = shared<T>(all.size());
    for (int k = 0; k < depth; ++k) {
      for (int row = 0; row < height; ++row) left[row * depth + k] = left_at(row, k);
      for (int column = 0; column < width; ++column) right[k * width + column] = right_at(k, column);
    }

    const auto product = [&](int row, int column) {
      int sum = 0;
      for (int k = 0; k < depth; ++k) {
        const bool is_spoilt = Twist == twist::spoilt && column / Side % 3 == 0;
        sum += left_at(row, k) *
                   (right_at(k, column) * (Twist == twist::doubled ? 2 : 1) + (is_spoilt ? 1 : 0)) +
               (Twist == twist::spoilt && row / Side % 3 == 0 ? 1 : 0);
      }
      return sum;
    };
    std::vector<T> expected(all.size());
    for (int row = 0; row < height; ++row) {
      for (int column = 0; column < width; ++column)
        expected[row * width + column] =
            product(row, Twist == twist::mirrored ? column ^ (Side - 1) : column);
    }

    // A GPU tries each of its entries.
    for (int round = 0; round < 2; ++round) {
      q.fill(out, T(), all.size()).wait();
      q.submit([&](sycl::handler& group) {
        const sycl::local_accessor<T, 2> a({Side, Side + 1}, group), b({Side, Side}, group),
            own({Side, Side}, group);
        group.parallel_for(sycl::nd_range<2>(all, {Side, Side}), [=](sycl::nd_item<2> at) {
          const int y = static_cast<int>(at.get_local_id(0)), x = static_cast<int>(at.get_local_id(1));
          const int row = static_cast<int>(at.get_global_id(0)),
                    column = static_cast<int>(at.get_global_id(1));
          T sum = 0;
          const int first = static_cast<int>(at.get_group(0)) * Side * depth;
          for (int from = first, start = 0; from < first + depth; from += Side, start += Side) {
            a[y][x] = row < height ? left[from + y * depth + x] : 0;
            b[y][x] = column < width ? right[(start + y) * width + column] : 0;
            if constexpr (Twist == twist::spoilt) own[y][x] = 0;
            sycl::group_barrier(at.get_group());
            if constexpr (Twist == twist::doubled || Twist == twist::spoilt) {
              if (Twist == twist::doubled) b[x][y] *= 2;
              if (Twist == twist::spoilt && at.get_group(1) % 3 == 0) b[x][y] += 1;
              if (Twist == twist::spoilt && at.get_group(0) % 3 == 0) own[x][y] = 1;
              sycl::group_barrier(at.get_group());
            }
            for (int k = 0; k < Side; ++k)
              sum += a[y][k] * b[k][x] + (Twist == twist::spoilt ? own[y][k] : 0);
            sycl::group_barrier(at.get_group());
          }
          if constexpr (Twist == twist::mirrored) {
            own[y][x] = sum;
            sycl::group_barrier(at.get_group());
            sum = own[y][x ^ (Side - 1)];
          }
          if (row < height && column < width) out[row * width + column] = sum;
        });
      });
      ASSERT_TRUE(results(out, all.size()) == expected) << "in round " << round;
    }
  }
};

TEST_F(tiles, of_any_element_and_side_give_the_product) {
  expect_product<float, 16, twist::none>();
  expect_product<std::int64_t, 8, twist::none, 3>();
  expect_product<std::int16_t, 8, twist::none, 2>();
}

TEST_F(tiles, may_reach_past_the_matrices) { expect_product<int, 8, twist::ragged>(); }

TEST_F(tiles, may_be_changed_in_place) { expect_product<int, 8, twist::doubled>(); }

TEST_F(tiles, may_be_changed_by_only_some_work_groups) { expect_product<int, 8, twist::spoilt>(); }

TEST_F(tiles, may_be_joined_by_one_for_the_results) { expect_product<int, 8, twist::mirrored>(); }

}  // namespace
