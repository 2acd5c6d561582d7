// How much `spoke profile` slows kernels of 100 µs. It runs itself with and without the profiler in turn, so
// `spoke` must be on PATH.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace {

constexpr double target_us = 100;
constexpr int launches = 100;
constexpr int batches = 15;
constexpr int runs = 7;

/// Microseconds for each launch, in the best batch, of a kernel whose work-items take `steps` steps.
double time_launches(int steps, bool waits) {
  sycl::queue queue(sycl::property::queue::in_order{});
  const std::size_t items = 512 * queue.get_device().get_info<sycl::info::device::max_compute_units>();
  float* const results = sycl::malloc_device<float>(items, queue);
  double best = INFINITY;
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
    best = std::min(best, spent.count() / launches);
  }
  sycl::free(results, queue);
  return best;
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
  const auto command_for = [&](bool waits) {
    return "'" + std::string(argv[0]) + "' " + std::to_string(steps) + (waits ? " 1" : " 0");
  };
  // In processes of their own, so that the kernel is specialised as it will be.
  for (int round = 0; round < 3; ++round)
    steps = static_cast<int>(steps * target_us / time_process(command_for(false)));
  for (const bool waits : {false, true}) {
    const std::string command = command_for(waits);
    double plain = INFINITY;
    double profiled = INFINITY;
    for (int run = 0; run < runs; ++run) {
      plain = std::min(plain, time_process(command));
      profiled = std::min(profiled, time_process("spoke profile -- " + command + " 2> /dev/null"));
    }
    std::printf("%s: %.1f us a kernel, %+.1f%% under the profiler\n",
                waits ? "a wait after each" : "back to back", plain, 100 * (profiled / plain - 1));
  }
}
