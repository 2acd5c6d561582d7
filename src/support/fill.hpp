#pragma once

#include <cstddef>
#include <span>

namespace spoke {

/// Writes `count` copies of `pattern`, at least one, on the calling thread.
void fill_with(std::byte* to, std::size_t count, std::span<const std::byte> pattern);

}  // namespace spoke
