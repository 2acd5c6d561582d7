// The deprecated atomic class of SYCL 1.2.1.
#pragma once

#include <sycl/atomic_ref.hpp>
#include <sycl/multi_ptr.hpp>

#include <type_traits>

#define SPOKE_FOR_EACH_ATOMIC_UPDATE(X) \
  X(store)                              \
  X(exchange) X(fetch_add) X(fetch_sub) X(fetch_and) X(fetch_or) X(fetch_xor) X(fetch_min) X(fetch_max)

namespace sycl {

template <typename T, access::address_space AddressSpace = access::address_space::global_space>
class atomic {
public:
  template <typename PointerT, access::decorated IsDecorated>
  atomic(multi_ptr<PointerT, AddressSpace, IsDecorated> pointer) noexcept
      : object_(reinterpret_cast<T*>(pointer.get())) {
    static_assert(sizeof(PointerT) == sizeof(T), "An atomic needs a pointer to a type of its own size.");
  }

  T load(memory_order order = memory_order::relaxed) const noexcept { return ref().load(order); }
  bool compare_exchange_strong(T& expected, T desired, memory_order success = memory_order::relaxed,
                               memory_order failure = memory_order::relaxed) const noexcept {
    return ref().compare_exchange_strong(expected, desired, success, failure);
  }

#define SPOKE_MEMBER(name)                                                          \
  auto name(T operand, memory_order order = memory_order::relaxed) const noexcept { \
    return ref().name(operand, order);                                              \
  }
  SPOKE_FOR_EACH_ATOMIC_UPDATE(SPOKE_MEMBER)
#undef SPOKE_MEMBER

private:
  auto ref() const noexcept {
    return atomic_ref<T, memory_order::relaxed, memory_scope::device, AddressSpace>(*object_);
  }

  T* object_;
};

template <typename T, access::address_space AddressSpace>
T atomic_load(atomic<T, AddressSpace> object, memory_order order = memory_order::relaxed) noexcept {
  return object.load(order);
}

template <typename T, access::address_space AddressSpace>
bool atomic_compare_exchange_strong(atomic<T, AddressSpace> object, T& expected, std::remove_cv_t<T> desired,
                                    memory_order success = memory_order::relaxed,
                                    memory_order failure = memory_order::relaxed) noexcept {
  return object.compare_exchange_strong(expected, desired, success, failure);
}

#define SPOKE_FUNCTION(name)                                                      \
  template <typename T, access::address_space AddressSpace>                       \
  auto atomic_##name(atomic<T, AddressSpace> object, std::remove_cv_t<T> operand, \
                     memory_order order = memory_order::relaxed) noexcept {       \
    return object.name(operand, order);                                           \
  }
SPOKE_FOR_EACH_ATOMIC_UPDATE(SPOKE_FUNCTION)
#undef SPOKE_FUNCTION

}  // namespace sycl

#undef SPOKE_FOR_EACH_ATOMIC_UPDATE
