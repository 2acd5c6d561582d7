#include "cli/cache.hpp"

#include "cli/text.hpp"
#include "support/kernel_cache.hpp"

#include <stdexcept>

namespace spoke::cli {
namespace {

const kernel_cache& usable_cache() {
  const kernel_cache& cache = kernel_cache::of_process();
  if (cache.folder().empty()) throw std::runtime_error("there is no usable kernel cache");
  return cache;
}

}  // namespace

void show_cache() {
  const kernel_cache& cache = usable_cache();
  const kernel_cache::usage used = cache.measure();
  std::cout << cache.folder().string() << '\n';
  print_field("kernels", used.kernels);
  print_field("size", spell_bytes(used.bytes));
  print_field("limit", spell_bytes(cache.limit_bytes()));
}

void clear_cache() {
  const kernel_cache& cache = usable_cache();
  const kernel_cache::usage before = cache.measure();
  cache.shrink_to(0);
  if (const std::uint64_t left = cache.measure().kernels; left > 0 && left >= before.kernels) {
    throw std::runtime_error("cannot remove the files in " + cache.folder().string() + "; is it read-only?");
  }
  std::cout << "Removed " << before.kernels << " compiled kernels (" << spell_bytes(before.bytes) << ") from "
            << cache.folder().string() << '\n';
}

}  // namespace spoke::cli
