#include "support/fill.hpp"

#include <algorithm>
#include <cstring>

namespace spoke {

void fill_with(std::byte* to, std::size_t count, std::span<const std::byte> pattern) {
  const std::size_t total = count * pattern.size();
  if (std::ranges::count(pattern, pattern[0]) == std::ssize(pattern)) {
    std::memset(to, std::to_integer<int>(pattern[0]), total);
    return;
  }
  constexpr std::size_t page_bytes = 4096;
  // What has been written doubles until it is a block that stays in the first-level cache.
  std::ranges::copy(pattern, to);
  for (std::size_t done = pattern.size(), block = done; done < total; done += block) {
    if (block < page_bytes) block = done;
    std::memcpy(to + done, to, std::min(block, total - done));
  }
}

}  // namespace spoke
