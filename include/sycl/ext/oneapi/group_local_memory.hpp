// sycl_ext_oneapi_local_memory: local memory that a kernel declares for itself.
#pragma once

#include <spoke/builtins.hpp>
#include <sycl/group.hpp>
#include <sycl/multi_ptr.hpp>

#include <new>
#include <type_traits>
#include <utility>

namespace sycl::ext::oneapi {

template <typename T, int Dimensions, typename... Args>
local_ptr<T> group_local_memory(group<Dimensions> g, Args&&... args) {
  static_assert(std::is_trivially_destructible_v<T>, "An object in local memory is never destroyed.");
  void* address = __spoke_group_variable(sizeof(T), alignof(T));
  if (g.leader()) ::new (address) T{std::forward<Args>(args)...};
  group_barrier(g);
  return static_cast<T*>(address);
}

template <typename T, int Dimensions>
local_ptr<T> group_local_memory_for_overwrite(group<Dimensions> g) {
  if constexpr (std::is_trivially_default_constructible_v<T>)
    return static_cast<T*>(__spoke_group_variable(sizeof(T), alignof(T)));
  else
    return oneapi::group_local_memory<T>(g);
}

}  // namespace sycl::ext::oneapi
