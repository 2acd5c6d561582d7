#include "runtime/graphs/buffer_order.hpp"

#include "runtime/buffers/buffer.hpp"

namespace spoke {

void buffer_order::add(std::uint32_t node, const requirement& needed, std::vector<std::uint32_t>& after) {
  buffer_use use = needed.access->use_on(*needed.where);
  use.memory = host_memory;
  std::vector<std::uint32_t> earlier;
  // With one memory, nothing has to move.
  const auto no_move = [](const buffer_move&, const std::vector<std::uint32_t>&) { return 0U; };
  plans_.try_emplace(&needed.access->storage(), SIZE_MAX).first->second.add(use, node + 1, earlier, no_move);
  for (const std::uint32_t number : earlier) after.push_back(number - 1);
}

}  // namespace spoke
