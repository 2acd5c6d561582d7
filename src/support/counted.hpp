#pragma once

#include <spoke/ref.hpp>

#include <atomic>
#include <cstdint>
#include <utility>

namespace spoke {

/// The base of every object that a `ref` can point to.
class counted {
public:
  counted() = default;
  counted(const counted&) = delete;
  counted& operator=(const counted&) = delete;

  bool has_one_owner() const { return owners_.load(std::memory_order_acquire) == 1; }
  void add_owner() { owners_.fetch_add(1, std::memory_order_relaxed); }
  /// Returns whether that was the last.
  bool drop_owner() { return owners_.fetch_sub(1, std::memory_order_acq_rel) == 1; }

protected:
  ~counted() = default;

private:
  std::atomic<std::uint64_t> owners_{0};
};

template <typename T, typename... Args>
ref<T> make_ref(Args&&... args) {
  return ref<T>(new T(std::forward<Args>(args)...));
}

}  // namespace spoke

/// Defines `retain` and `release` for one counted type. Use it once, in namespace spoke.
#define SPOKE_DEFINE_COUNTED(type)                            \
  void retain(type* object) noexcept { object->add_owner(); } \
  void release(type* object) noexcept {                       \
    if (object->drop_owner()) delete object;                  \
  }
