// Lesson 3 of docs/tutorial.md: moves particles that are structures, or with the argument `arrays`, that are
// not.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string_view>

struct particle {
  float position;
  float speed;
  float history[14];
};

int main(int argc, char** argv) {
  constexpr int count = 2'000'000;
  constexpr int steps = 20;
  sycl::queue queue(sycl::property::queue::in_order{});
  float last = 0;

  if (argc > 1 && argv[1] == std::string_view("arrays")) {
    float* const position = sycl::malloc_device<float>(count, queue);
    float* const speed = sycl::malloc_device<float>(count, queue);
    queue.fill(position, 0.0F, count);
    queue.fill(speed, 2.0F, count);
    for (int step = 0; step < steps; ++step)
      queue.parallel_for(count, [=](int i) { position[i] += speed[i]; });
    queue.copy(&position[count - 1], &last, 1).wait();
    sycl::free(position, queue);
    sycl::free(speed, queue);
  } else {
    particle* const all = sycl::malloc_device<particle>(count, queue);
    queue.fill(all, particle{0, 2, {}}, count);
    for (int step = 0; step < steps; ++step)
      queue.parallel_for(count, [=](int i) { all[i].position += all[i].speed; });
    queue.copy(&all[count - 1].position, &last, 1).wait();
    sycl::free(all, queue);
  }

  std::printf("The last particle is at %.0f\n", last);
  return last == 2 * steps ? 0 : 1;
}
