#pragma once

#include <spoke/builtins.hpp>

#include <cstddef>

namespace spoke {

/// Returns `element`, and tells the checking device which index of an accessor or a View named it. An index
/// beyond its extent is a fault only if the element is then read or written. Other devices pay nothing.
template <typename T>
T* subscripted(T* element, unsigned dimension, std::size_t index, std::size_t extent) noexcept {
  if (!__spoke_is_device()) return element;
  return static_cast<T*>(__spoke_subscript(element, dimension, index, extent));
}

}  // namespace spoke
