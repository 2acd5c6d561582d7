// Unified shared memory. An allocation returns null if memory runs out, and for 0 bytes.
#pragma once

#include <spoke/call_site.hpp>
#include <sycl/context.hpp>
#include <sycl/device.hpp>
#include <sycl/property_list.hpp>
#include <sycl/queue.hpp>

#include <algorithm>
#include <cstddef>

namespace sycl {

SPOKE_API void* aligned_alloc(std::size_t alignment, std::size_t bytes, const device& owner,
                              const context& where, usm::alloc kind, const property_list& = {});
SPOKE_API void* aligned_alloc(std::size_t alignment, std::size_t bytes, const queue& owner, usm::alloc kind,
                              const property_list& = {});
SPOKE_API void* aligned_alloc_host(std::size_t alignment, std::size_t bytes, const context& where,
                                   const property_list& = {});

/// Waits for the commands that the context's devices are running.
SPOKE_API void free(void* address, const context& where, spoke::call_site site = spoke::call_site::here());
SPOKE_API void free(void* address, const queue& owner, spoke::call_site site = spoke::call_site::here());

SPOKE_API usm::alloc get_pointer_type(const void* address, const context& where);
SPOKE_API device get_pointer_device(const void* address, const context& where);

namespace detail {

/// A size that overflows becomes one that no allocation has.
template <typename T>
constexpr std::size_t array_bytes(std::size_t count) {
  return count > SIZE_MAX / sizeof(T) ? SIZE_MAX : count * sizeof(T);
}

/// An alignment that is not a power of two stays so, and is refused.
template <typename T>
constexpr std::size_t array_alignment(std::size_t asked) {
  return (asked & (asked - 1)) != 0 ? asked : std::max(asked, alignof(T));
}

}  // namespace detail

#define SPOKE_UNWRAP(...) __VA_ARGS__

/// Derives the typed and the unaligned forms from an aligned one that counts bytes.
#define SPOKE_DERIVED_ALLOCATIONS(plain, aligned, parameters, ...)                                           \
  inline void* plain(std::size_t bytes, SPOKE_UNWRAP parameters, const property_list& = {}) {                \
    return sycl::aligned(0, bytes, __VA_ARGS__);                                                             \
  }                                                                                                          \
  template <typename T>                                                                                      \
  T* aligned(std::size_t alignment, std::size_t count, SPOKE_UNWRAP parameters, const property_list& = {}) { \
    return static_cast<T*>(                                                                                  \
        sycl::aligned(detail::array_alignment<T>(alignment), detail::array_bytes<T>(count), __VA_ARGS__));   \
  }                                                                                                          \
  template <typename T>                                                                                      \
  T* plain(std::size_t count, SPOKE_UNWRAP parameters, const property_list& = {}) {                          \
    return sycl::aligned<T>(0, count, __VA_ARGS__);                                                          \
  }

#define SPOKE_ALLOCATIONS_OF_KIND(kind, parameters, ...)                                               \
  inline void* aligned_alloc_##kind(std::size_t alignment, std::size_t bytes, SPOKE_UNWRAP parameters, \
                                    const property_list& = {}) {                                       \
    return sycl::aligned_alloc(alignment, bytes, __VA_ARGS__, usm::alloc::kind);                       \
  }                                                                                                    \
  SPOKE_DERIVED_ALLOCATIONS(malloc_##kind, aligned_alloc_##kind, parameters, __VA_ARGS__)

SPOKE_DERIVED_ALLOCATIONS(malloc, aligned_alloc, (const device& owner, const context& where, usm::alloc kind),
                          owner, where, kind)
SPOKE_DERIVED_ALLOCATIONS(malloc, aligned_alloc, (const queue& owner, usm::alloc kind), owner, kind)
SPOKE_DERIVED_ALLOCATIONS(malloc_host, aligned_alloc_host, (const context& where), where)
SPOKE_ALLOCATIONS_OF_KIND(host, (const queue& owner), owner)
SPOKE_ALLOCATIONS_OF_KIND(device, (const queue& owner), owner)
SPOKE_ALLOCATIONS_OF_KIND(device, (const device& owner, const context& where), owner, where)
SPOKE_ALLOCATIONS_OF_KIND(shared, (const queue& owner), owner)
SPOKE_ALLOCATIONS_OF_KIND(shared, (const device& owner, const context& where), owner, where)

#undef SPOKE_ALLOCATIONS_OF_KIND
#undef SPOKE_DERIVED_ALLOCATIONS
#undef SPOKE_UNWRAP

namespace detail {
[[noreturn]] SPOKE_API void throw_allocation_failure(std::size_t bytes, const device& owner);
}

template <typename T, usm::alloc Kind, std::size_t Alignment = 0>
class usm_allocator {
  static_assert(
      Kind == usm::alloc::host || Kind == usm::alloc::shared,
      "A container's elements are constructed on the host, so usm_allocator needs host or shared memory.");

public:
  using value_type = T;
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;
  template <typename U>
  struct rebind {
    using other = usm_allocator<U, Kind, Alignment>;
  };

  usm_allocator(const context& where, const device& owner, const property_list& = {})
      : context_(where), device_(owner) {}
  usm_allocator(const queue& owner, const property_list& = {})
      : context_(owner.get_context()), device_(owner.get_device()) {}
  // A container may go on using an allocator that it has moved from, so moving copies.
  usm_allocator(const usm_allocator&) = default;
  usm_allocator& operator=(const usm_allocator&) = default;
  template <typename U>
  usm_allocator(const usm_allocator<U, Kind, Alignment>& other) noexcept
      : context_(other.context_), device_(other.device_) {}

  T* allocate(std::size_t count) {
    T* const elements = sycl::aligned_alloc<T>(Alignment, count, device_, context_, Kind);
    if (!elements && count != 0) detail::throw_allocation_failure(detail::array_bytes<T>(count), device_);
    return elements;
  }
  void deallocate(T* elements, std::size_t /*count*/) { sycl::free(elements, context_); }

  template <typename U, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator==(const usm_allocator<U, OtherKind, OtherAlignment>& other) const {
    return Kind == OtherKind && Alignment == OtherAlignment && context_ == other.context_ &&
           device_ == other.device_;
  }
  template <typename U, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator!=(const usm_allocator<U, OtherKind, OtherAlignment>& other) const {
    return !(*this == other);
  }

private:
  template <typename, usm::alloc, std::size_t>
  friend class usm_allocator;

  context context_;
  device device_;
};

}  // namespace sycl
