// Small kernels whose generated code passes_test.cpp reads. They are never run.
#include <sycl/sycl.hpp>

#include <atomic>
#include <cassert>
#include <cstdio>

using sycl::id;
using sycl::nd_item;

template <sycl::memory_order Order, sycl::memory_scope Scope>
using counter = sycl::atomic_ref<int, Order, Scope>;

struct quad {
  float x, y, z, w;
};

void submit_samples(sycl::queue& q, float* out, const float* in, int* count, int n) {
  const sycl::nd_range<1> groups(1024, 256);

  q.parallel_for<struct doubling>(n, [=](id<1> i) { out[i] = 2 * in[i]; });

  q.parallel_for<struct summing_quads>(n, [=, quads = reinterpret_cast<const quad*>(in)](id<1> i) {
    out[i] = quads[i].x + quads[i].y + quads[i].z + quads[i].w;
  });

  q.parallel_for<struct dividing>(n, [=](id<1> i) { count[i] = count[i] / n; });

  q.parallel_for<struct private_array>(n, [=](id<1> i) {
    float sums[12] = {};
    for (int k = 0; k < n; ++k) {
      for (int j = 0; j < 12; ++j) sums[j] += in[k + j];
    }
    for (int j = 0; j < 12; ++j) out[i * 12 + j] = sums[j];
  });

  q.parallel_for<struct searching>(n, [=](id<1> i) {
    int k = 0;
    while (k < n && in[k * n + i] > 0) ++k;
    count[i] = k;
  });

  q.parallel_for<struct striding>(groups, [=](nd_item<1> item) {
    float sum = 0;
    for (size_t k = item.get_global_id(0); k < static_cast<size_t>(n); k += 1024) sum += in[k];
    out[item.get_global_id(0)] = sum;
  });

  q.submit([&](sycl::handler& h) {
    const sycl::local_accessor<float> tile(256, h);
    h.parallel_for<struct reversing>(groups, [=](nd_item<1> item) {
      tile[item.get_local_id(0)] = in[item.get_global_id(0)];
      sycl::group_barrier(item.get_group());
      out[item.get_global_id(0)] = tile[255 - item.get_local_id(0)];
    });
  });

  q.parallel_for<struct tiled_product>(sycl::nd_range<2>({1024, 1024}, {16, 16}), [=](nd_item<2> item) {
    auto& tiles = *sycl::ext::oneapi::group_local_memory_for_overwrite<float[2][16][16]>(item.get_group());
    const std::size_t y = item.get_local_id(0), x = item.get_local_id(1);
    const std::size_t row = item.get_global_id(0), column = item.get_global_id(1);
    float sum = 0;
    for (std::size_t start = 0; start < 1024; start += 16) {
      tiles[0][y][x] = row < 1000 ? in[row * 1024 + start + x] : 0;
      tiles[1][y][x] = in[(start + y) * 1024 + column];
      sycl::group_barrier(item.get_group());
      for (int k = 0; k < 16; ++k) sum += tiles[0][y][k] * tiles[1][k][x];
      sycl::group_barrier(item.get_group());
    }
    out[row * 1024 + column] = sum;
  });

  q.parallel_for<struct triangular_tiles>(sycl::nd_range<2>({1024, 1024}, {16, 16}), [=](nd_item<2> item) {
    auto& tiles = *sycl::ext::oneapi::group_local_memory_for_overwrite<float[2][256]>(item.get_group());
    const std::size_t y = item.get_local_id(0), x = item.get_local_id(1);
    float sum = 0;
    for (std::size_t start = 0; start < 1024; start += 16) {
      tiles[0][y * 16 + x] = in[item.get_global_id(0) * 1024 + start + x];
      tiles[1][y * 16 + x] = in[(start + y) * 1024 + item.get_global_id(1)];
      sycl::group_barrier(item.get_group());
      for (unsigned k = 0; k < y; ++k)
        sum += tiles[0][(k * (k + 1) / 2 + x) % 256] * tiles[1][(k & 15) * 16 + x];
      sycl::group_barrier(item.get_group());
    }
    out[item.get_global_linear_id()] = sum;
  });

  q.parallel_for<struct waiting>(n, [=](id<1> i) {
    while (counter<sycl::memory_order::acq_rel, sycl::memory_scope::device>(*count).load() == 0) {
    }
    out[i] = in[i];
  });

  q.single_task<struct system_atomic>(
      [=] { ++counter<sycl::memory_order::seq_cst, sycl::memory_scope::system>(*count); });

  q.single_task<struct fenced_for_signals>([=] {
    *count = n;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  });

  q.single_task<struct wide_conversion>([=] { *out = static_cast<float>(static_cast<__int128>(in[0]) * n); });

  q.parallel_for<struct consuming>(n, [=](id<1> i) {
    if (counter<sycl::memory_order::relaxed, sycl::memory_scope::device>(*count).load() == 0) return;
    sycl::atomic_fence(sycl::memory_order::acquire, sycl::memory_scope::device);
    out[i] = in[i];
  });

  q.parallel_for<struct totalling>(sycl::range<1>(n), sycl::reduction(out, sycl::plus<>()),
                                   [=](id<1> i, auto& sum) { sum += in[i]; });

  q.single_task<struct precise_maths>([=] { *out = sycl::sqrt(in[0]) / in[1]; });

  q.single_task<struct low_byte>([=] {
    *reinterpret_cast<unsigned char*>(out) = static_cast<unsigned char>(sycl::bit_cast<unsigned>(in[0] + 1));
  });

  q.single_task<struct assembler_faults>([=] {
    auto* const wide = reinterpret_cast<size_t*>(out);
    auto* const narrow = reinterpret_cast<unsigned short*>(out + 8);
    const size_t a = wide[0];
    const size_t b = wide[1];
    wide[2] = static_cast<int>(a) > static_cast<int>(b) ? a : b;
    narrow[0] = sycl::max(narrow[1], narrow[2]);
    out[16] = static_cast<float>(a);
  });

  q.parallel_for<struct wrapping>(n, [=](id<1> i) {
    const auto at = [=](size_t index) { return in[static_cast<signed char>(17 - 2 * index)]; };
    out[i] = at(i) + at(i + 84);
  });

  q.parallel_for<struct polling>(n, [=](id<1> i) { out[i] = in[i] + *static_cast<volatile int*>(count); });

  q.parallel_for<struct publishing_barrier>(groups, [=](nd_item<1> item) {
    out[item.get_global_id(0)] = 1;
    sycl::group_barrier(item.get_group(), sycl::memory_scope::device);
  });

  q.submit([&](sycl::handler& group) {
    const sycl::local_accessor<float> tile(1024, group);
    group.parallel_for<struct reading_neighbours>(groups, [=](nd_item<1> item) {
      const size_t i = item.get_local_id(0);
      tile[i] = in[i];
      std::memcpy(&tile[64 + 8 * i], in + 8 * i, 8 * sizeof(float));
      const float early = tile[i + 1];
      sycl::group_barrier(item.get_sub_group());
      out[i] = early + tile[i + 2];
    });
  });

  q.single_task<struct talking>([=] {
    std::printf("%zu\n", static_cast<size_t>(n));
    assert(n > 0);
  });
}
