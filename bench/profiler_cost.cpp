// How much `spoke profile` slows kernels of 100 µs. It runs itself with and without the profiler in turn, so
// `spoke` must be on PATH.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

namespace {

constexpr double target_us = 100;
constexpr int launches = 200;
constexpr int batches = 9;
constexpr int runs = 7;

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// Microseconds for each launch of a kernel whose work-items take `steps` steps.
double time_launches(int steps, bool waits) {
  sycl::queue queue(sycl::property::queue::in_order{});
  const std::size_t items = 512 * queue.get_device().get_info<sycl::info::device::max_compute_units>();
  float* const results = sycl::malloc_device<float>(items, queue);
  std::vector<double> times;
  for (int batch = 0; batch < batches; ++batch) {
    const auto start = std::chrono::steady_clock::now();
    for (int launch = 0; launch < launches; ++launch) {
      queue.parallel_for(items, [=](sycl::id<1> i) {
        auto value = static_cast<float>(i);
        for (int step = 0; step < steps; ++step) value = value * 0.999F + 1;
        results[i] = value;
      });
      if (waits) queue.wait();
    }
    queue.wait();
    const std::chrono::duration<double, std::micro> spent = std::chrono::steady_clock::now() - start;
    times.push_back(spent.count() / launches);
  }
  sycl::free(results, queue);
  return median(times);
}

double time_process(const std::string& command) {
  FILE* const output = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  char text[32] = {};
  std::fgets(text, sizeof text, output);
  if (pclose(output) != 0) throw std::runtime_error("this failed: " + command);
  return std::stod(text);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 3) return std::printf("%f\n", time_launches(std::stoi(argv[1]), std::stoi(argv[2]) != 0)) < 0;

  int steps = 500;
  for (int round = 0; round < 3; ++round)
    steps = static_cast<int>(steps * target_us / time_launches(steps, false));
  for (const bool waits : {false, true}) {
    const std::string command =
        "'" + std::string(argv[0]) + "' " + std::to_string(steps) + (waits ? " 1" : " 0");
    std::vector<double> plain;
    std::vector<double> ratios;
    for (int run = 0; run < runs; ++run) {
      plain.push_back(time_process(command));
      ratios.push_back(time_process("spoke profile -- " + command + " 2> /dev/null") / plain.back());
    }
    std::printf("%s: %.1f us a kernel, %+.1f%% under the profiler\n",
                waits ? "a wait after each" : "back to back", median(plain), 100 * (median(ratios) - 1));
  }
}
