// Typed atomic operations on objects of 4 or 8 bytes, in kernels and on the host.
#pragma once

#include <spoke/builtins.hpp>

#include <cstdint>
#include <type_traits>

namespace spoke {

template <typename T>
using atomic_word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// Compares bits, not values. On failure `expected` becomes what was found.
template <typename T>
bool atomic_compare_exchange(T* object, T& expected, T desired, order ordering, scope reach) noexcept {
  using word = atomic_word<T>;
  const word old_bits = __builtin_bit_cast(word, expected);
  const word new_bits = __builtin_bit_cast(word, desired);
  word found = old_bits;
  if (!__spoke_is_device())
    __atomic_compare_exchange_n(reinterpret_cast<word*>(object), &found, new_bits, false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
  else if constexpr (sizeof(T) == 4)
    found = __spoke_compare_exchange32(object, old_bits, new_bits, ordering, reach);
  else
    found = __spoke_compare_exchange64(object, old_bits, new_bits, ordering, reach);
  expected = __builtin_bit_cast(T, found);
  return found == old_bits;
}

/// What `Op` leaves in an object that held `old`.
template <atomic_op Op, typename T>
T atomic_result(T old, T operand) noexcept {
  using word = atomic_word<T>;
  if constexpr (Op == atomic_op::store || Op == atomic_op::exchange)
    return operand;
  else if constexpr (Op == atomic_op::add)
    return __builtin_bit_cast(T, __builtin_bit_cast(word, old) + __builtin_bit_cast(word, operand));
  else if constexpr (Op == atomic_op::float_add)
    return old + operand;
  else if constexpr (Op == atomic_op::bit_and)
    return old & operand;
  else if constexpr (Op == atomic_op::bit_or)
    return old | operand;
  else if constexpr (Op == atomic_op::bit_xor)
    return old ^ operand;
  else if constexpr (Op == atomic_op::signed_min || Op == atomic_op::unsigned_min ||
                     Op == atomic_op::float_min)
    return operand < old ? operand : old;
  else
    return old < operand ? operand : old;
}

/// Returns the previous value.
template <atomic_op Op, typename T>
T atomic_apply(T* object, T operand, order ordering, scope reach) noexcept {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8, "Atomic operations need a type of 4 or 8 bytes.");
  using word = atomic_word<T>;
  if (!__spoke_is_device()) {
    T old = __builtin_bit_cast(T, __atomic_load_n(reinterpret_cast<word*>(object), __ATOMIC_SEQ_CST));
    if constexpr (Op != atomic_op::load)
      while (!spoke::atomic_compare_exchange(object, old, atomic_result<Op>(old, operand), ordering, reach)) {
      }
    return old;
  }
  const word bits = __builtin_bit_cast(word, operand);
  if constexpr (sizeof(T) == 4)
    return __builtin_bit_cast(T, __spoke_atomic32(Op, object, bits, ordering, reach));
  else
    return __builtin_bit_cast(T, __spoke_atomic64(Op, object, bits, ordering, reach));
}

// The operation that adds to, or takes the minimum or maximum of, a `T`.
template <typename T>
inline constexpr atomic_op atomic_add_op =
    std::is_floating_point_v<T> ? atomic_op::float_add : atomic_op::add;
template <typename T>
inline constexpr atomic_op atomic_min_op = std::is_floating_point_v<T> ? atomic_op::float_min
                                           : std::is_signed_v<T>       ? atomic_op::signed_min
                                                                       : atomic_op::unsigned_min;
template <typename T>
inline constexpr atomic_op atomic_max_op = std::is_floating_point_v<T> ? atomic_op::float_max
                                           : std::is_signed_v<T>       ? atomic_op::signed_max
                                                                       : atomic_op::unsigned_max;

inline void atomic_fence(order ordering, scope reach) noexcept {
  if (__spoke_is_device())
    __spoke_fence(ordering, reach);
  else
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

}  // namespace spoke
