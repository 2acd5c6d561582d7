#include "../problems/matrices.hpp"

#include "support.hpp"

using namespace bench;

// DPC++ multiplies matrices only on processors that have instructions for it.
#ifdef SYCL_IMPLEMENTATION_SPOKE

using namespace sycl::ext::oneapi::experimental::matrix;
using sycl::half;
using p = problem::half_product;

/// Copies rows of halves, 16 bytes at a time.
template <int Rows, int Columns>
static void stage(half* to, const half* from, int stride, sycl::nd_item<2> item) {
  for (int i = item.get_local_linear_id() * 8; i < Rows * Columns; i += item.get_local_range().size() * 8) {
    *reinterpret_cast<sycl::uint4*>(to + i / Columns * (Columns + p::skew) + i % Columns) =
        *reinterpret_cast<const sycl::uint4*>(from + i / Columns * stride + i % Columns);
  }
}

static size_t sub_group_width() {
  const device_array<size_t> width(1);
  queue().parallel_for(sycl::nd_range<1>(64, 64), [found = width.get()](sycl::nd_item<1> item) {
    if (item.get_group().leader()) *found = item.get_sub_group().get_max_local_range()[0];
  });
  return width.to_host()[0];
}

BENCH(overhead, matrix_product) {
  const p product;
  const device_array<half> left({product.a.begin(), product.a.end()});
  const device_array<half> right({product.b.begin(), product.b.end()});
  const device_array<float> output(product.a.size());
  const size_t blocks = product.n / p::block;
  const size_t width = sub_group_width();
  const double seconds = time_step([=, a = left.get(), b = right.get(), c = output.get(), n = product.n] {
    queue().parallel_for(sycl::nd_range<2>({blocks * 4, blocks * width}, {4, width}), [=](sycl::nd_item<2>
                                                                                              item) {
      struct slabs {
        alignas(16) half a[p::block][p::slab + p::skew];
        alignas(16) half b[p::slab][p::block + p::skew];
      };
      auto& local = *sycl::ext::oneapi::group_local_memory_for_overwrite<slabs>(item.get_group());
      const sycl::sub_group group = item.get_sub_group();
      const int top = item.get_group(0) * p::block;
      const int side = item.get_group(1) * p::block;
      const int y = group.get_group_linear_id() / 2 * p::tiles * p::tile;
      const int x = group.get_group_linear_id() % 2 * p::tiles * p::tile;
      joint_matrix<sycl::sub_group, float, use::accumulator, p::tile, p::tile> sums[p::tiles][p::tiles];
      for (auto& row : sums) {
        for (auto& sum : row) joint_matrix_fill(group, sum, 0);
      }
      for (int start = 0; start < n; start += p::slab) {
        stage<p::block, p::slab>(local.a[0], a + top * n + start, n, item);
        stage<p::slab, p::block>(local.b[0], b + start * n + side, n, item);
        sycl::group_barrier(item.get_group());
        for (int k = 0; k < p::slab; k += p::tile) {
          joint_matrix<sycl::sub_group, half, use::a, p::tile, p::tile, layout::row_major> rows[p::tiles];
          joint_matrix<sycl::sub_group, half, use::b, p::tile, p::tile, layout::row_major> columns[p::tiles];
          for (int i = 0; i < p::tiles; ++i) {
            joint_matrix_load(group, rows[i], sycl::raw_local_ptr<half>(&local.a[y + i * p::tile][k]),
                              p::slab + p::skew);
            joint_matrix_load(group, columns[i], sycl::raw_local_ptr<half>(&local.b[k][x + i * p::tile]),
                              p::block + p::skew);
          }
          for (int i = 0; i < p::tiles; ++i) {
            for (int j = 0; j < p::tiles; ++j)
              joint_matrix_mad(group, sums[i][j], rows[i], columns[j], sums[i][j]);
          }
        }
        sycl::group_barrier(item.get_group());
      }
      for (int i = 0; i < p::tiles; ++i) {
        for (int j = 0; j < p::tiles; ++j) {
          joint_matrix_store(
              group, sums[i][j],
              sycl::raw_global_ptr<float>(c + (top + y + i * p::tile) * n + side + x + j * p::tile), n,
              layout::row_major);
        }
      }
    });
    queue().wait();
  });
  return product.judge(seconds, output.to_host());
}

#endif
