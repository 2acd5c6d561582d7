// Lesson 2 of docs/tutorial.md: counts the particles in each cell. It has a bug, unless its argument is
// `atomic`.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string_view>

using atomic_int = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;

int main(int argc, char** argv) {
  constexpr int count = 10'000;
  constexpr int cells = 10;
  sycl::queue queue;
  int* const in_cell = sycl::malloc_shared<int>(cells, queue);
  queue.fill(in_cell, 0, cells).wait();

  if (argc > 1 && argv[1] == std::string_view("atomic")) {
    queue.parallel_for(count, [=](int i) { atomic_int(in_cell[i % cells]) += 1; }).wait();
  } else {
    queue.parallel_for(count, [=](int i) { in_cell[i % cells] += 1; }).wait();
  }

  const int first = in_cell[0];
  std::printf("The first cell has %d of %d particles\n", first, count / cells);
  sycl::free(in_cell, queue);
  return first == count / cells ? 0 : 1;
}
