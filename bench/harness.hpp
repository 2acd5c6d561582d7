// What every implementation of the benchmark shares: its list of measurements, their timing and their sizes.
// A program is harness.cpp, files that register measurements, and a definition of `describe_device`.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace bench {

struct device_description {
  bool is_gpu = false;
  std::string name;
};

device_description describe_device();

/// The size for this run: `small` for tests and checkers, otherwise what suits the device.
std::size_t pick(std::size_t small, std::size_t cpu, std::size_t gpu);

/// The least that one step must do: bytes to or from main memory, and floating-point operations.
struct cost {
  double bytes = 0;
  double flops = 0;
};

struct result {
  double seconds = 0;
  cost work;
  bool correct = true;
};

/// Warms `step` up, repeats it, and returns the seconds of its fastest run. A step waits for its own work.
double time_step(const std::function<void()>& step);

/// The same for a step too short to time alone: the mean within the fastest batch, which ends with `finish`.
double time_each(const std::function<void()>& step, const std::function<void()>& finish = [] {});

bool add_measurement(const char* kind, const char* name, result (*measure)());

}  // namespace bench

/// Starts the definition of a function that returns a bench::result. `kind` is workload, overhead or limit.
#define BENCH(kind, name)                                                                                 \
  static bench::result measure_##name();                                                                  \
  [[maybe_unused]] static const bool added_##name = bench::add_measurement(#kind, #name, measure_##name); \
  static bench::result measure_##name()
