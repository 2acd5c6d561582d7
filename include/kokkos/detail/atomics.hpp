// Atomic operations. All are relaxed, and hold across the device that runs them.
#pragma once

#include <kokkos/detail/complex.hpp>
#include <spoke/atomics.hpp>
#include <spoke/variables.hpp>

#include <cstdint>

namespace Kokkos {

inline void memory_fence() { spoke::atomic_fence(spoke::order::seq_cst, spoke::scope::device); }
inline void store_fence() { spoke::atomic_fence(spoke::order::release, spoke::scope::device); }
inline void load_fence() { spoke::atomic_fence(spoke::order::acquire, spoke::scope::device); }

namespace Impl {

/// The type of an operand, which the pointer alone decides.
template <class T>
using Operand = identity_t<std::remove_cv_t<T>>;

template <class T>
inline constexpr bool is_word = sizeof(T) == 4 || sizeof(T) == 8;

/// Holds the host's lock for an address.
struct SPOKE_API HostOnlyAtomicWiderThan8Bytes {
  explicit HostOnlyAtomicWiderThan8Bytes(const void* address);
  HostOnlyAtomicWiderThan8Bytes(const HostOnlyAtomicWiderThan8Bytes&) = delete;
  ~HostOnlyAtomicWiderThan8Bytes();

  const void* address;
};

template <spoke::atomic_op Op, class T>
T atomic_apply(T* object, T operand) {
  if constexpr (Op == spoke::atomic_op::add) {
    if (!__spoke_is_device()) return __atomic_fetch_add(object, operand, __ATOMIC_RELAXED);
  }
  return spoke::atomic_apply<Op>(object, operand, spoke::order::relaxed, spoke::scope::device);
}

template <class T>
bool compare_exchange_word(T* object, T& expected, T desired) {
  return spoke::atomic_compare_exchange(object, expected, desired, spoke::order::relaxed,
                                        spoke::scope::device);
}

struct LockTable {
  static constexpr std::size_t size = 1 << 14;

  std::uint32_t locks[size];
  spoke::device_variable on_each_device;
};
/// A template, so that only programs that need it have it.
template <class = void>
inline LockTable device_locks{};

/// The lock is taken and given up in one turn of the loop, so lanes that run in step cannot wait for each
/// other.
template <class T, class Change>
T update_on_device(T* object, const Change& change) {
  using Table = std::enable_if_t<sizeof(T) != 0>;
  std::uint32_t* const lock =
      &device_locks<Table>.locks[reinterpret_cast<std::uintptr_t>(object) / sizeof(T) % LockTable::size];
  alignas(T) unsigned char old[sizeof(T)];
  for (bool is_done = false; !is_done;) {
    if (spoke::atomic_apply<spoke::atomic_op::exchange>(lock, 1U, spoke::order::acquire,
                                                        spoke::scope::device) != 0)
      continue;
    const T found = *object;
    *object = change(found);
    spoke::atomic_apply<spoke::atomic_op::store>(lock, 0U, spoke::order::release, spoke::scope::device);
    __builtin_memcpy(old, static_cast<const void*>(&found), sizeof(T));
    is_done = true;
  }
  return *reinterpret_cast<const T*>(old);
}

/// Replaces a value of any size by `change(old)`, and returns the old one.
template <class T, class Change>
T atomic_update(T* object, const Change& change) {
  if constexpr (is_word<T> || sizeof(T) <= 2) {
    // A narrow value is changed within the word that holds it.
    using Word = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    using Bits =
        std::conditional_t<is_word<T>, Word, std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>>;
    const unsigned skew = is_word<T> ? 0 : reinterpret_cast<std::uintptr_t>(object) % sizeof(Word);
    Word* const word = reinterpret_cast<Word*>(reinterpret_cast<char*>(object) - skew);
    const Word others = ~(Word{static_cast<Bits>(-1)} << 8 * skew);
    Word seen = atomic_apply<spoke::atomic_op::load>(word, Word{});
    while (true) {
      const T old = __builtin_bit_cast(T, static_cast<Bits>(seen >> 8 * skew));
      const Word wanted = (seen & others) | Word{__builtin_bit_cast(Bits, T(change(old)))} << 8 * skew;
      if (wanted == seen || compare_exchange_word(word, seen, wanted)) return old;
    }
  } else {
    if (__spoke_is_device()) return update_on_device(object, change);
    const HostOnlyAtomicWiderThan8Bytes lock(object);
    const T old = *object;
    *object = change(old);
    return old;
  }
}

/// Uses the device's own instruction if `Native`.
template <bool Native, spoke::atomic_op Op, class T, class Change>
T atomic_fetch(T* object, const T& operand, const Change& change) {
  if constexpr (Native && is_word<T>)
    return atomic_apply<Op>(object, operand);
  else
    return atomic_update(object, change);
}

template <class T>
std::remove_cv_t<T>* plain(T* object) {
  return const_cast<std::remove_cv_t<T>*>(object);
}

}  // namespace Impl

template <class T>
Impl::Operand<T> atomic_load(T* object) {
  using Value = std::remove_cv_t<T>;
  return Impl::atomic_fetch<std::is_scalar_v<T>, spoke::atomic_op::load>(
      Impl::plain(object), Value{}, [](const Value& old) { return old; });
}
template <class T>
Impl::Operand<T> atomic_exchange(T* object, const Impl::Operand<T>& x) {
  return Impl::atomic_fetch<std::is_scalar_v<T>, spoke::atomic_op::exchange>(Impl::plain(object), x,
                                                                             [&](const auto&) { return x; });
}
template <class T>
void atomic_store(T* object, const Impl::Operand<T>& x) {
  Impl::atomic_fetch<std::is_scalar_v<T>, spoke::atomic_op::store>(Impl::plain(object), x,
                                                                   [&](const auto&) { return x; });
}
template <class T>
void atomic_assign(T* object, const Impl::Operand<T>& x) {
  Kokkos::atomic_store(object, x);
}

/// Returns the value that it found.
template <class T>
Impl::Operand<T> atomic_compare_exchange(T* object, Impl::Operand<T> expected,
                                         const Impl::Operand<T>& desired) {
  if constexpr (Impl::is_word<T>) {
    Impl::compare_exchange_word(Impl::plain(object), expected, desired);
    return expected;
  } else {
    return Impl::atomic_update(Impl::plain(object),
                               [&](const auto& old) { return old == expected ? desired : old; });
  }
}
template <class T>
bool atomic_compare_exchange_strong(T* object, const Impl::Operand<T>& expected,
                                    const Impl::Operand<T>& desired) {
  return Kokkos::atomic_compare_exchange(object, expected, desired) == expected;
}

template <class T>
Impl::Operand<T> atomic_fetch_add(T* object, const Impl::Operand<T>& x) {
  using Value = std::remove_cv_t<T>;
  return Impl::atomic_fetch<std::is_arithmetic_v<T>, spoke::atomic_add_op<Value>>(
      Impl::plain(object), x, [&](const Value& old) { return old + x; });
}
template <class T>
Impl::Operand<T> atomic_fetch_sub(T* object, const Impl::Operand<T>& x) {
  if constexpr (std::is_arithmetic_v<T>)
    return Kokkos::atomic_fetch_add(object, -x);
  else
    return Impl::atomic_update(Impl::plain(object), [&](const auto& old) { return old - x; });
}

#define KOKKOS_IMPL_ATOMIC_FETCH(name, is_native, operation, result)                          \
  template <class T>                                                                          \
  Impl::Operand<T> atomic_fetch_##name(T* object, const Impl::Operand<T>& x) {                \
    return Impl::atomic_fetch<is_native, operation>(Impl::plain(object), x,                   \
                                                    [&](const auto& old) { return result; }); \
  }
#define KOKKOS_IMPL_ATOMIC_FORMS(name, result)                                   \
  template <class T>                                                             \
  Impl::Operand<T> atomic_##name##_fetch(T* object, const Impl::Operand<T>& x) { \
    const auto old = Kokkos::atomic_fetch_##name(object, x);                     \
    return result;                                                               \
  }                                                                              \
  template <class T>                                                             \
  void atomic_##name(T* object, const Impl::Operand<T>& x) {                     \
    Kokkos::atomic_fetch_##name(object, x);                                      \
  }
#define KOKKOS_IMPL_ATOMIC(name, is_native, operation, result) \
  KOKKOS_IMPL_ATOMIC_FETCH(name, is_native, operation, result) \
  KOKKOS_IMPL_ATOMIC_FORMS(name, result)
#define KOKKOS_IMPL_ATOMIC_LOOP(name, result) KOKKOS_IMPL_ATOMIC(name, false, spoke::atomic_op{}, result)

KOKKOS_IMPL_ATOMIC_FORMS(add, old + x)
KOKKOS_IMPL_ATOMIC_FORMS(sub, old - x)
KOKKOS_IMPL_ATOMIC(min, std::is_arithmetic_v<T>, spoke::atomic_min_op<T>, (x < old ? x : old))
KOKKOS_IMPL_ATOMIC(max, std::is_arithmetic_v<T>, spoke::atomic_max_op<T>, (old < x ? x : old))
KOKKOS_IMPL_ATOMIC(and, std::is_integral_v<T>, spoke::atomic_op::bit_and, (old & x))
KOKKOS_IMPL_ATOMIC(or, std::is_integral_v<T>, spoke::atomic_op::bit_or, (old | x))
KOKKOS_IMPL_ATOMIC(xor, std::is_integral_v<T>, spoke::atomic_op::bit_xor, (old ^ x))
KOKKOS_IMPL_ATOMIC_LOOP(nand, ~(old& x))
KOKKOS_IMPL_ATOMIC_LOOP(mul, (old * x))
KOKKOS_IMPL_ATOMIC_LOOP(div, old / x)
KOKKOS_IMPL_ATOMIC_LOOP(mod, old % x)
KOKKOS_IMPL_ATOMIC_LOOP(lshift, old << x)
KOKKOS_IMPL_ATOMIC_LOOP(rshift, old >> x)
#undef KOKKOS_IMPL_ATOMIC_LOOP
#undef KOKKOS_IMPL_ATOMIC
#undef KOKKOS_IMPL_ATOMIC_FORMS
#undef KOKKOS_IMPL_ATOMIC_FETCH

#define KOKKOS_IMPL_ATOMIC_STEP(name, by)     \
  template <class T>                          \
  Impl::Operand<T> atomic_##name(T* object) { \
    return Kokkos::atomic_##by(object, 1);    \
  }
KOKKOS_IMPL_ATOMIC_STEP(fetch_inc, fetch_add)
KOKKOS_IMPL_ATOMIC_STEP(fetch_dec, fetch_sub)
KOKKOS_IMPL_ATOMIC_STEP(inc_fetch, add_fetch)
KOKKOS_IMPL_ATOMIC_STEP(dec_fetch, sub_fetch)
KOKKOS_IMPL_ATOMIC_STEP(inc, fetch_add)
KOKKOS_IMPL_ATOMIC_STEP(dec, fetch_sub)
KOKKOS_IMPL_ATOMIC_STEP(increment, fetch_add)
KOKKOS_IMPL_ATOMIC_STEP(decrement, fetch_sub)
#undef KOKKOS_IMPL_ATOMIC_STEP

template <class T>
T volatile_load(const volatile T* object) {
  return Kokkos::atomic_load(object);
}

namespace Impl {

/// An element of a View with the Atomic trait.
template <class T>
class AtomicElement {
public:
  using value_type = std::remove_const_t<T>;

  explicit AtomicElement(T& element) : element_(&element) {}
  AtomicElement(const AtomicElement&) = default;

  operator value_type() const { return Kokkos::atomic_load(element_); }

  // NOLINTBEGIN(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment): as std::atomic_ref
  value_type operator=(const value_type& x) const {
    Kokkos::atomic_store(element_, x);
    return x;
  }
  value_type operator=(const AtomicElement& other) const { return *this = value_type(other); }
  // NOLINTEND(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)

  value_type operator++() const { return Kokkos::atomic_inc_fetch(element_); }
  value_type operator--() const { return Kokkos::atomic_dec_fetch(element_); }
  value_type operator++(int) const { return Kokkos::atomic_fetch_inc(element_); }
  value_type operator--(int) const { return Kokkos::atomic_fetch_dec(element_); }
  value_type operator+=(const value_type& x) const { return Kokkos::atomic_add_fetch(element_, x); }
  value_type operator-=(const value_type& x) const { return Kokkos::atomic_sub_fetch(element_, x); }
  value_type operator*=(const value_type& x) const { return Kokkos::atomic_mul_fetch(element_, x); }
  value_type operator/=(const value_type& x) const { return Kokkos::atomic_div_fetch(element_, x); }
  value_type operator%=(const value_type& x) const { return Kokkos::atomic_mod_fetch(element_, x); }
  value_type operator&=(const value_type& x) const { return Kokkos::atomic_and_fetch(element_, x); }
  value_type operator|=(const value_type& x) const { return Kokkos::atomic_or_fetch(element_, x); }
  value_type operator^=(const value_type& x) const { return Kokkos::atomic_xor_fetch(element_, x); }
  value_type operator<<=(const value_type& x) const { return Kokkos::atomic_lshift_fetch(element_, x); }
  value_type operator>>=(const value_type& x) const { return Kokkos::atomic_rshift_fetch(element_, x); }

private:
  T* element_;
};

}  // namespace Impl
}  // namespace Kokkos
