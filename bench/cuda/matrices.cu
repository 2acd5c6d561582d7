#include "../problems/matrices.hpp"

#include "support.cuh"

#include <mma.h>

using namespace bench;
using namespace nvcuda::wmma;
using p = problem::half_product;

/// Copies rows of halves, 16 bytes at a time.
template <int Rows, int Columns>
__device__ void stage(half* to, const half* from, int stride) {
  for (int i = (threadIdx.y * 32 + threadIdx.x) * 8; i < Rows * Columns; i += 4 * 32 * 8) {
    *reinterpret_cast<uint4*>(to + i / Columns * (Columns + p::skew) + i % Columns) =
        *reinterpret_cast<const uint4*>(from + i / Columns * stride + i % Columns);
  }
}

__global__ void multiply_halves(const half* a, const half* b, float* c, int n) {
  __shared__ __align__(32) half a_slab[p::block][p::slab + p::skew];
  __shared__ __align__(32) half b_slab[p::slab][p::block + p::skew];
  const int top = blockIdx.y * p::block;
  const int side = blockIdx.x * p::block;
  const int y = threadIdx.y / 2 * p::tiles * p::tile;
  const int x = threadIdx.y % 2 * p::tiles * p::tile;
  fragment<accumulator, p::tile, p::tile, p::tile, float> sums[p::tiles][p::tiles];
  for (auto& row : sums) {
    for (auto& sum : row) fill_fragment(sum, 0);
  }
  for (int start = 0; start < n; start += p::slab) {
    stage<p::block, p::slab>(a_slab[0], a + top * n + start, n);
    stage<p::slab, p::block>(b_slab[0], b + start * n + side, n);
    __syncthreads();
    for (int k = 0; k < p::slab; k += p::tile) {
      fragment<matrix_a, p::tile, p::tile, p::tile, half, row_major> rows[p::tiles];
      fragment<matrix_b, p::tile, p::tile, p::tile, half, row_major> columns[p::tiles];
      for (int i = 0; i < p::tiles; ++i) {
        load_matrix_sync(rows[i], &a_slab[y + i * p::tile][k], p::slab + p::skew);
        load_matrix_sync(columns[i], &b_slab[k][x + i * p::tile], p::block + p::skew);
      }
      for (int i = 0; i < p::tiles; ++i) {
        for (int j = 0; j < p::tiles; ++j) mma_sync(sums[i][j], rows[i], columns[j], sums[i][j]);
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < p::tiles; ++i) {
    for (int j = 0; j < p::tiles; ++j)
      store_matrix_sync(c + (top + y + i * p::tile) * n + side + x + j * p::tile, sums[i][j], n,
                        mem_row_major);
  }
}

BENCH(overhead, matrix_product) {
  const p product;
  const gpu_array<half> a({product.a.begin(), product.a.end()});
  const gpu_array<half> b({product.b.begin(), product.b.end()});
  const gpu_array<float> c(product.a.size());
  const dim3 grid(product.n / p::block, product.n / p::block);
  const double seconds = time_launch([&] { multiply_halves<<<grid, dim3(32, 4)>>>(a, b, c, product.n); });
  return product.judge(seconds, c.to_host());
}
