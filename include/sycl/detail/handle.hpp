// What the classes with reference semantics share: equality, hashing and a way in for Spoke's own code.
#pragma once

#include <spoke/ref.hpp>

#include <cstddef>
#include <functional>
#include <type_traits>

namespace sycl::detail {

/// A friend of each such class. It holds the runtime's object as `impl_`.
struct backdoor {
  template <typename Handle>
  static auto& impl(const Handle& handle) {
    return *handle.impl_;
  }
  /// Null for an event that stands for nothing.
  template <typename Handle>
  static auto* impl_pointer(const Handle& handle) {
    return handle.impl_.get();
  }
  template <typename Handle>
  static const auto& owning_pointer(const Handle& handle) {
    return handle.impl_;
  }
  template <typename Handle>
  static const void* identity(const Handle& handle) {
    return handle.identity();
  }
  template <typename Handle, typename... Arguments>
  static Handle make(Arguments&&... arguments) {
    return Handle(backdoor{}, static_cast<Arguments&&>(arguments)...);
  }
};

/// `Handle` has a member `identity()`.
template <typename Handle>
class compared_by_identity {
  friend bool operator==(const Handle& a, const Handle& b) {
    return backdoor::identity(a) == backdoor::identity(b);
  }
  friend bool operator!=(const Handle& a, const Handle& b) { return !(a == b); }
};

struct identity_hash {
  template <typename Handle>
  std::size_t operator()(const Handle& handle) const noexcept {
    return reinterpret_cast<std::size_t>(backdoor::identity(handle));
  }
};

}  // namespace sycl::detail
