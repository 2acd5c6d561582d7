// Kokkos's two ways to fail: what a program may catch is a std::runtime_error, and the rest ends it.
#pragma once

#include <kokkos/detail/abort.hpp>

#include "support/error.hpp"

namespace Kokkos::Impl {

template <typename... Parts>
[[noreturn, gnu::cold]] void refuse(const Parts&... parts) {
  throw_runtime_exception(spoke::concat(parts...));
}

template <typename... Parts>
[[noreturn, gnu::cold]] void stop(const Parts&... parts) {
  Kokkos::abort(spoke::concat(parts...).c_str());
}

/// Such as "(3, 4)".
inline std::string spell(const std::size_t* extents, unsigned rank) {
  std::string text = "(";
  for (unsigned r = 0; r < rank; ++r) text += spoke::concat(r == 0 ? "" : ", ", extents[r]);
  return text + ")";
}

}  // namespace Kokkos::Impl
