// usage: PROGRAM [--small] [NAME | KIND]...   prints a CSV row for each measurement, or for all
//        PROGRAM --list | --device
#include "harness.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <limits>
#include <vector>

namespace bench {
namespace {

struct measurement {
  std::string kind;
  std::string name;
  result (*measure)();
};

std::vector<measurement>& measurements() {
  static std::vector<measurement> all;
  return all;
}

bool small_sizes = false;

double seconds_of(const std::function<void()>& step) {
  const auto start = std::chrono::steady_clock::now();
  step();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

bool run(const measurement& entry) {
  const result found = entry.measure();
  std::printf("%s,%s,%.6g,s,%.6g,%.6g,%s\n", entry.kind.c_str(), entry.name.c_str(), found.seconds,
              found.work.bytes, found.work.flops, found.correct ? "ok" : "wrong");
  std::fflush(stdout);
  return found.correct;
}

int run_named(const std::vector<std::string>& words) {
  std::vector<measurement> chosen = words.empty() ? measurements() : std::vector<measurement>();
  for (const std::string& word : words) {
    const std::size_t before = chosen.size();
    std::copy_if(measurements().begin(), measurements().end(), std::back_inserter(chosen),
                 [&](const measurement& entry) { return entry.name == word || entry.kind == word; });
    if (chosen.size() == before) {
      std::fprintf(stderr, "no measurement is called '%s'; --list shows them all\n", word.c_str());
      return 2;
    }
  }
  return std::count_if(chosen.begin(), chosen.end(), std::not_fn(run)) == 0 ? 0 : 1;
}

}  // namespace

std::size_t pick(std::size_t small, std::size_t cpu, std::size_t gpu) {
  static const bool is_gpu = describe_device().is_gpu;
  if (small_sizes) return small;
  return is_gpu ? gpu : cpu;
}

double time_step(const std::function<void()>& step) {
  if (small_sizes) return seconds_of(step);
  constexpr int warm_up_runs = 3;
  constexpr int least_runs = 5;
  constexpr double least_seconds = 0.2;
  for (int run = 0; run < warm_up_runs; ++run) step();
  double fastest = std::numeric_limits<double>::infinity();
  double total = 0;
  for (int run = 0; run < least_runs || total < least_seconds; ++run) {
    const double seconds = seconds_of(step);
    fastest = std::min(fastest, seconds);
    total += seconds;
  }
  return fastest;
}

double time_each(const std::function<void()>& step, const std::function<void()>& finish) {
  const std::size_t batch = pick(3, 1000, 1000);
  return time_step([&] {
           for (std::size_t i = 0; i < batch; ++i) step();
           finish();
         }) /
         batch;
}

bool add_measurement(const char* kind, const char* name, result (*measure)()) {
  measurements().push_back({kind, name, measure});
  return true;
}

}  // namespace bench

int main(int argc, char** argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  const std::string option = words.empty() ? "" : words.front();
  if (option == "--device") {
    const bench::device_description device = bench::describe_device();
    std::printf("%s %s\n", device.is_gpu ? "gpu" : "cpu", device.name.c_str());
    return 0;
  }
  if (option == "--list") {
    for (const auto& entry : bench::measurements())
      std::printf("%s %s\n", entry.kind.c_str(), entry.name.c_str());
    return 0;
  }
  bench::small_sizes = option == "--small";
  if (bench::small_sizes) words.erase(words.begin());
  return bench::run_named(words);
}
