// spoke-limits FILE: measures the default device for `spoke profile`. It writes what that can do in a
// nanosecond: bytes of memory, then operations on floats, then on doubles.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>

namespace {

/// The best rate of some runs, after those that let the kernel be specialised.
double best_rate(double amount, const std::function<sycl::event()>& run) {
  using clock = std::chrono::steady_clock;
  run().wait();
  const auto until = clock::now() + std::chrono::milliseconds(600);
  std::chrono::duration<double, std::nano> best = std::chrono::hours(1);
  for (int runs = 0; runs < 10 || clock::now() < until; ++runs) {
    const auto start = clock::now();
    run().wait();
    best = std::min<decltype(best)>(best, clock::now() - start);
  }
  return amount / best.count();
}

template <typename T>
auto zeros(sycl::queue& queue, std::size_t count) {
  const auto release = [&queue](T* data) { sycl::free(data, queue); };
  std::unique_ptr<T, decltype(release)> data(sycl::malloc_device<T>(count, queue), release);
  queue.memset(data.get(), 0, count * sizeof(T)).wait();
  return data;
}

/// Of updating in place an array that no cache holds.
double bandwidth(sycl::queue& queue) {
  const sycl::device device = queue.get_device();
  const std::uint64_t wanted =
      std::max<std::uint64_t>(8 * device.get_info<sycl::info::device::global_mem_cache_size>(), 512 << 20);
  const std::size_t count =
      std::min(wanted, device.get_info<sycl::info::device::global_mem_size>() / 8) / sizeof(float);
  const auto array = zeros<float>(queue, count);
  return best_rate(2.0 * count * sizeof(float), [&, data = array.get()] {
    return queue.parallel_for(count, [=](sycl::id<1> i) { data[i] += 1; });
  });
}

/// Of independent fused multiply-adds.
template <typename T>
double arithmetic(sycl::queue& queue) {
  constexpr int chains = 12;
  constexpr int steps = 4096;
  const std::size_t count =
      std::size_t{4096} * queue.get_device().get_info<sycl::info::device::max_compute_units>();
  const auto array = zeros<T>(queue, count);
  return best_rate(2.0 * chains * steps * count, [&, data = array.get(), factor = T{0.5}] {
    return queue.parallel_for(count, [=](sycl::id<1> i) {
      T values[chains];
      for (int k = 0; k < chains; ++k) values[k] = data[i] + k;
      for (int step = 0; step < steps; ++step) {
#pragma unroll
        for (T& value : values) value = sycl::fma(value, factor, factor);
      }
      T sum = 0;
      for (const T value : values) sum += value;
      data[i] = sum;
    });
  });
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("`spoke profile --limits` runs this program");
  sycl::queue queue(sycl::property::queue::in_order{});
  std::ofstream out(argv[1]);
  out << bandwidth(queue) << ' ' << arithmetic<float>(queue) << ' '
      << (queue.get_device().has(sycl::aspect::fp64) ? arithmetic<double>(queue) : 0) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << "spoke: " << error.what() << '\n';
  return 1;
}
