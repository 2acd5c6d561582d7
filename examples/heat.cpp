// Heat flows across a square plate whose edges are held cold. The program checks the result against the exact
// solution of the discrete equation, prints the throughput, and draws the plate.
//
// usage: heat [PICTURE.png [SIDE [STEPS]]]
#include <sycl/sycl.hpp>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr double pi = 3.14159265358979323846;
/// Diffusivity times the time step over the cell's area. Above 0.25 the scheme is unstable.
constexpr float rate = 0.2F;

/// A sine wave along each axis. Such a wave keeps its shape as it cools, so its future is known exactly.
struct wave {
  int across;
  int down;
  double height;
};
constexpr std::array<wave, 4> waves{{{1, 1, 1.0}, {3, 2, 0.3}, {5, 7, 0.25}, {19, 17, 0.3}}};

std::vector<float> exact_plate(std::size_t side, int steps) {
  const double angle = pi / static_cast<double>(side - 1);
  std::vector<float> plate(side * side);
  for (const wave& w : waves) {
    const double decay = 1 - 2.0 * rate * (2 - std::cos(w.across * angle) - std::cos(w.down * angle));
    const double height = w.height * std::pow(decay, steps);
    std::vector<double> profile(side);
    for (std::size_t x = 0; x < side; ++x) profile[x] = height * std::sin(w.across * angle * x);
    for (std::size_t y = 0; y < side; ++y) {
      const double scale = std::sin(w.down * angle * y);
      for (std::size_t x = 0; x < side; ++x) plate[y * side + x] += scale * profile[x];
    }
  }
  return plate;
}

void advance(sycl::queue& queue, const float* now, float* next, std::size_t side) {
  queue.parallel_for(sycl::range(side - 2, side - 2), [=](sycl::id<2> inner) {
    const std::size_t i = (inner[0] + 1) * side + inner[1] + 1;
    next[i] = now[i] + rate * (now[i - 1] + now[i + 1] + now[i - side] + now[i + side] - 4 * now[i]);
  });
}

/// From black through red and yellow to white.
bool draw(const char* path, const std::vector<float>& plate, int side) {
  const auto [coldest, hottest] = std::minmax_element(plate.begin(), plate.end());
  std::vector<unsigned char> pixels;
  for (const float temperature : plate) {
    const float level = 3 * (temperature - *coldest) / (*hottest - *coldest);
    for (int channel = 0; channel < 3; ++channel)
      pixels.push_back(255 * std::clamp(level - channel, 0.0F, 1.0F));
  }
  return stbi_write_png(path, side, side, 3, pixels.data(), 3 * side) != 0;
}

}  // namespace

int main(int argc, char** argv) try {
  const char* const picture = argc > 1 ? argv[1] : "heat.png";
  const long side = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 1024;
  const long steps = argc > 3 ? std::strtol(argv[3], nullptr, 10) : 4000;
  if (side < 3 || side > 16384 || steps < 2 || steps > 1'000'000) {
    std::fputs("usage: heat [PICTURE.png [SIDE from 3 to 16384 [STEPS from 2 to 1000000]]]\n", stderr);
    return 2;
  }

  sycl::queue queue{sycl::property::queue::in_order()};
  std::printf("Device: %s\n", queue.get_device().get_info<sycl::info::device::name>().c_str());

  std::vector<float> plate = exact_plate(side, 0);
  float* now = sycl::malloc_device<float>(plate.size(), queue);
  float* next = sycl::malloc_device<float>(plate.size(), queue);
  if (!now || !next) throw std::bad_alloc();
  queue.copy(plate.data(), now, plate.size());
  queue.copy(plate.data(), next, plate.size());

  const auto run = [&](long count) {
    for (long step = 0; step < count; ++step) {
      advance(queue, now, next, side);
      std::swap(now, next);
    }
    queue.wait();
  };
  // The first step compiles the kernel, unless it is in the cache.
  run(1);
  const auto start = std::chrono::steady_clock::now();
  run(steps - 1);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  queue.copy(now, plate.data(), plate.size()).wait();
  sycl::free(now, queue);
  sycl::free(next, queue);

  const double cells_per_second =
      static_cast<double>((side - 2) * (side - 2) * (steps - 1)) / elapsed.count();
  std::printf("%ld steps on %ld x %ld cells in %.3f s: %.2f billion cell updates a second (%.1f GB/s)\n",
              steps, side, side, elapsed.count(), cells_per_second / 1e9,
              cells_per_second * 2 * sizeof(float) / 1e9);

  const std::vector<float> exact = exact_plate(side, steps);
  const bool right = std::equal(plate.begin(), plate.end(), exact.begin(),
                                [](float found, float wanted) { return std::abs(found - wanted) < 1e-3F; });
  std::printf("The result %s the exact solution.\n", right ? "matches" : "DOES NOT match");

  if (!draw(picture, plate, side)) {
    std::perror(picture);
    return 1;
  }
  std::printf("Picture: %s\n", picture);
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "heat: %s\n", error.what());
  return 1;
}
