#pragma once

#include <cstddef>

namespace Kokkos::Impl {

/// memcpy, on several threads if that is quicker.
void copy_on_host(void* to, const void* from, std::size_t bytes);
void fill_on_host(void* to, const void* pattern, std::size_t pattern_bytes, std::size_t count);

}  // namespace Kokkos::Impl
