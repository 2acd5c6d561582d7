#include "../problems/irregular.hpp"

#include "support.hpp"

using namespace bench;

template <typename T>
using global_atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device,
                                       sycl::access::address_space::global_space>;
template <typename T>
using local_atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::work_group,
                                      sycl::access::address_space::local_space>;

BENCH(workload, binary_search) {
  const problem::binary_search p;
  const device_array<int> sorted(p.table), wanted(p.keys), positions(p.n);
  const double seconds =
      time_step([&, table = sorted.get(), keys = wanted.get(), found = positions.get(), entries = p.entries] {
        queue().parallel_for(p.n, [=](sycl::id<1> i) {
          const int key = keys[i];
          int low = 0;
          int high = entries;
          while (low < high) {
            const int middle = (low + high) / 2;
            if (table[middle] < key) {
              low = middle + 1;
            } else {
              high = middle;
            }
          }
          found[i] = low;
        });
        queue().wait();
      });
  return p.judge(seconds, positions.to_host());
}

BENCH(workload, spmv) {
  const problem::spmv p;
  const device_array<int> starts(p.row_start), indices(p.columns);
  const device_array<float> entries(p.values), input(p.x), output(p.n);
  const double seconds = time_step([&, row_start = starts.get(), columns = indices.get(),
                                    values = entries.get(), x = input.get(), y = output.get()] {
    queue().parallel_for(p.n, [=](sycl::id<1> row) {
      float sum = 0;
      for (int k = row_start[row]; k < row_start[row + 1]; ++k) sum += values[k] * x[columns[k]];
      y[row] = sum;
    });
    queue().wait();
  });
  return p.judge(seconds, output.to_host());
}

BENCH(workload, histogram) {
  const problem::histogram p;
  constexpr size_t bins = problem::histogram::bins;
  constexpr size_t group_size = problem::histogram::group_size;
  const device_array<uint32_t> input(p.samples), totals(bins);
  const double seconds = time_step([&, samples = input.get(), counts = totals.get(), n = p.n] {
    queue().memset(counts, 0, bins * sizeof *counts);
    run_group([&](sycl::handler& h) {
      const sycl::local_accessor<uint32_t> own(bins, h);
      h.parallel_for(sycl::nd_range<1>(p.groups * group_size, group_size), [=](sycl::nd_item<1> item) {
        for (size_t bin = item.get_local_id(0); bin < bins; bin += group_size) own[bin] = 0;
        sycl::group_barrier(item.get_group());
        const size_t share = (n + item.get_group_range(0) - 1) / item.get_group_range(0);
        const size_t end = sycl::min(n, (item.get_group(0) + 1) * share);
        for (size_t i = item.get_group(0) * share + item.get_local_id(0); i < end; i += group_size) {
          local_atomic<uint32_t>(own[samples[i]]).fetch_add(1);
        }
        sycl::group_barrier(item.get_group());
        for (size_t bin = item.get_local_id(0); bin < bins; bin += group_size) {
          global_atomic<uint32_t>(counts[bin]).fetch_add(own[bin]);
        }
      });
    });
  });
  return p.judge(seconds, totals.to_host());
}

BENCH(workload, scatter_add) {
  const problem::scatter_add p;
  const device_array<int> cells(p.cell);
  const device_array<float> charges(p.charge), density(p.cells);
  const double seconds = time_step([&, cell = cells.get(), charge = charges.get(), grid = density.get()] {
    queue().memset(grid, 0, p.cells * sizeof *grid);
    queue().parallel_for(p.n,
                         [=](sycl::id<1> i) { global_atomic<float>(grid[cell[i]]).fetch_add(charge[i]); });
    queue().wait();
  });
  return p.judge(seconds, density.to_host());
}
