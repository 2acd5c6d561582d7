// Shared ownership of runtime objects whose types the public headers keep opaque.
#pragma once

#include <spoke/api.hpp>
#include <spoke/builtins.hpp>

#include <utility>

namespace spoke {

/// Declares a class that a `ref` can point to. Any thread may retain or release; the last release destroys.
#define SPOKE_DECLARE_COUNTED(type)             \
  class type;                                   \
  SPOKE_API void retain(type* object) noexcept; \
  SPOKE_API void release(type* object) noexcept

SPOKE_DECLARE_COUNTED(buffer);
SPOKE_DECLARE_COUNTED(buffer_access);
SPOKE_DECLARE_COUNTED(context);
SPOKE_DECLARE_COUNTED(event);
SPOKE_DECLARE_COUNTED(queue);

/// A counted pointer. In a kernel it counts nothing, so closures may hold one.
template <typename T>
class ref {
public:
  ref() = default;
  explicit ref(T* object) noexcept : object_(object) {
    if (!__spoke_is_device() && object_) retain(object_);
  }
  ref(const ref& other) noexcept : ref(other.object_) {}
  ref(ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  ref& operator=(ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~ref() {
    if (!__spoke_is_device() && object_) release(object_);
  }

  T* get() const noexcept { return object_; }
  T& operator*() const noexcept { return *object_; }
  T* operator->() const noexcept { return object_; }
  explicit operator bool() const noexcept { return object_ != nullptr; }
  friend bool operator==(const ref& a, const ref& b) noexcept { return a.object_ == b.object_; }
  friend bool operator!=(const ref& a, const ref& b) noexcept { return a.object_ != b.object_; }

private:
  T* object_ = nullptr;
};

}  // namespace spoke
