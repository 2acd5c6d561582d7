// Lesson 1 of docs/tutorial.md: moves a million particles.
#include <sycl/sycl.hpp>

#include <cstdio>

int main() {
  constexpr int count = 1'000'000;
  sycl::queue queue;
  float* const position = sycl::malloc_shared<float>(count, queue);
  for (int i = 0; i < count; ++i) position[i] = i;

  queue.parallel_for(count, [=](int i) { position[i] += 0.5F; }).wait();

  const float last = position[count - 1];
  std::printf("The last particle is at %.1f\n", last);
  sycl::free(position, queue);
  return last == count - 0.5F ? 0 : 1;
}
