#pragma once

#include <spoke/atomics.hpp>
#include <sycl/access.hpp>
#include <sycl/memory_model.hpp>

#include <cstddef>
#include <type_traits>

namespace sycl {

inline void atomic_fence(memory_order order, memory_scope scope) noexcept {
  spoke::atomic_fence(static_cast<spoke::order>(order), static_cast<spoke::scope>(scope));
}

template <typename T, memory_order DefaultOrder, memory_scope DefaultScope,
          access::address_space AddressSpace = access::address_space::generic_space>
class atomic_ref {
  static_assert((std::is_arithmetic_v<T> || std::is_pointer_v<T>) && (sizeof(T) == 4 || sizeof(T) == 8),
                "atomic_ref needs an integer, floating-point or pointer type of 32 or 64 bits.");
  static_assert(DefaultOrder != memory_order::acquire && DefaultOrder != memory_order::release,
                "The default order of an atomic_ref is relaxed, acq_rel or seq_cst.");
  using op = spoke::atomic_op;

public:
  using value_type = T;
  using difference_type = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;
  static constexpr std::size_t required_alignment = sizeof(T);
  static constexpr bool is_always_lock_free = true;
  static constexpr memory_order default_read_order =
      DefaultOrder == memory_order::acq_rel ? memory_order::acquire : DefaultOrder;
  static constexpr memory_order default_write_order =
      DefaultOrder == memory_order::acq_rel ? memory_order::release : DefaultOrder;
  static constexpr memory_order default_read_modify_write_order = DefaultOrder;
  static constexpr memory_scope default_scope = DefaultScope;

  explicit atomic_ref(T& object) noexcept : object_(&object) {}
  atomic_ref(const atomic_ref&) noexcept = default;
  atomic_ref& operator=(const atomic_ref&) = delete;

  bool is_lock_free() const noexcept { return true; }

  void store(T operand, memory_order order = default_write_order,
             memory_scope scope = DefaultScope) const noexcept {
    apply<op::store>(operand, order, scope);
  }
  T load(memory_order order = default_read_order, memory_scope scope = DefaultScope) const noexcept {
    return apply<op::load>(T(), order, scope);
  }
  T operator=(T desired) const noexcept {
    store(desired);
    return desired;
  }
  operator T() const noexcept { return load(); }

  bool compare_exchange_strong(T& expected, T desired, memory_order order = DefaultOrder,
                               memory_scope scope = DefaultScope) const noexcept {
    return spoke::atomic_compare_exchange(object_, expected, desired, static_cast<spoke::order>(order),
                                          reach(scope));
  }
  bool compare_exchange_strong(T& expected, T desired, memory_order success, memory_order failure,
                               memory_scope scope = DefaultScope) const noexcept {
    // One order has to serve both outcomes.
    const bool needs_both = success == memory_order::release && failure == memory_order::acquire;
    const memory_order stronger = success < failure ? failure : success;
    return compare_exchange_strong(expected, desired, needs_both ? memory_order::acq_rel : stronger, scope);
  }
  bool compare_exchange_weak(T& expected, T desired, memory_order order = DefaultOrder,
                             memory_scope scope = DefaultScope) const noexcept {
    return compare_exchange_strong(expected, desired, order, scope);
  }
  bool compare_exchange_weak(T& expected, T desired, memory_order success, memory_order failure,
                             memory_scope scope = DefaultScope) const noexcept {
    return compare_exchange_strong(expected, desired, success, failure, scope);
  }

  T fetch_add(difference_type operand, memory_order order = DefaultOrder,
              memory_scope scope = DefaultScope) const noexcept {
    if constexpr (std::is_pointer_v<T>)
      return apply<op::add>(reinterpret_cast<T>(operand * sizeof(**object_)), order, scope);
    else
      return apply<spoke::atomic_add_op<T>>(operand, order, scope);
  }
  T fetch_sub(difference_type operand, memory_order order = DefaultOrder,
              memory_scope scope = DefaultScope) const noexcept {
    return fetch_add(negated(operand), order, scope);
  }

#define SPOKE_READ_MODIFY_WRITE(name, operation)                                                           \
  T name(T operand, memory_order order = DefaultOrder, memory_scope scope = DefaultScope) const noexcept { \
    return apply<operation>(operand, order, scope);                                                        \
  }
  SPOKE_READ_MODIFY_WRITE(exchange, op::exchange)
  SPOKE_READ_MODIFY_WRITE(fetch_and, op::bit_and)
  SPOKE_READ_MODIFY_WRITE(fetch_or, op::bit_or)
  SPOKE_READ_MODIFY_WRITE(fetch_xor, op::bit_xor)
  SPOKE_READ_MODIFY_WRITE(fetch_min, spoke::atomic_min_op<T>)
  SPOKE_READ_MODIFY_WRITE(fetch_max, spoke::atomic_max_op<T>)
#undef SPOKE_READ_MODIFY_WRITE

  T operator+=(difference_type operand) const noexcept {
    if constexpr (std::is_pointer_v<T>)
      return fetch_add(operand) + operand;
    else
      return spoke::atomic_result<spoke::atomic_add_op<T>>(fetch_add(operand), operand);
  }
  T operator-=(difference_type operand) const noexcept { return *this += negated(operand); }
  T operator&=(T operand) const noexcept { return fetch_and(operand) & operand; }
  T operator|=(T operand) const noexcept { return fetch_or(operand) | operand; }
  T operator^=(T operand) const noexcept { return fetch_xor(operand) ^ operand; }
  T operator++() const noexcept { return *this += 1; }
  T operator--() const noexcept { return *this -= 1; }
  T operator++(int) const noexcept { return fetch_add(1); }
  T operator--(int) const noexcept { return fetch_sub(1); }

private:
  /// Atomic integer arithmetic wraps, even for the most negative value.
  static difference_type negated(difference_type x) noexcept {
    if constexpr (std::is_floating_point_v<T>)
      return -x;
    else
      return static_cast<difference_type>(0 - static_cast<spoke::atomic_word<T>>(x));
  }

  /// Nobody outside the work-group can see its local memory, and a narrower scope is cheaper.
  static spoke::scope reach(memory_scope scope) noexcept {
    const bool narrow =
        AddressSpace == access::address_space::local_space && DefaultOrder == memory_order::relaxed;
    return narrow ? spoke::scope::work_group : static_cast<spoke::scope>(scope);
  }

  template <op Op>
  T apply(T operand, memory_order order, memory_scope scope) const noexcept {
    return spoke::atomic_apply<Op>(object_, operand, static_cast<spoke::order>(order), reach(scope));
  }

  T* object_;
};

}  // namespace sycl
