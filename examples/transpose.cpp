// Transposes a matrix through tiles in local memory. Buffers order the work and move the data.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

int main() {
  constexpr std::size_t tile = 16;
  constexpr std::size_t rows = 8 * tile;
  constexpr std::size_t columns = 20 * tile;
  std::vector<int> numbers(rows * columns);
  std::iota(numbers.begin(), numbers.end(), 0);

  sycl::queue queue;
  sycl::buffer<int, 2> matrix(numbers.data(), {rows, columns});
  sycl::buffer<int, 2> transposed({columns, rows});

  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor from(matrix, handler, sycl::read_only);
    const sycl::accessor to(transposed, handler, sycl::write_only, sycl::no_init);
    // The spare column keeps a GPU's reads down a column in different memory banks.
    const sycl::local_accessor<int, 2> block({tile, tile + 1}, handler);

    handler.parallel_for(sycl::nd_range<2>({rows, columns}, {tile, tile}), [=](sycl::nd_item<2> item) {
      const std::size_t y = item.get_local_id(0);
      const std::size_t x = item.get_local_id(1);
      block[y][x] = from[item.get_global_id()];
      sycl::group_barrier(item.get_group());
      to[item.get_group(1) * tile + y][item.get_group(0) * tile + x] = block[x][y];
    });
  });

  const sycl::host_accessor result(transposed, sycl::read_only);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < rows * columns; ++i)
    wrong += result[i % columns][i / columns] != static_cast<int>(i);
  std::printf("%zu of %zu elements are wrong\n", wrong, rows * columns);
  return wrong == 0 ? 0 : 1;
}
