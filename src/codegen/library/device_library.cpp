// The C functions that kernels may call and that are written once for every target. This file is compiled to
// bitcode, and what a kernel needs of it is inlined.
#include "complex.hpp"
#include "messages.hpp"

#include <stddef.h>
#include <stdint.h>

namespace spoke::library {
namespace {

/// The bits of an IEEE 754 number, as far as frexp needs them.
template <typename T, typename Bits, int fraction_bits, int bias>
T split_exponent(T x, int* exponent) {
  constexpr Bits field = Bits{2 * bias + 1} << fraction_bits;
  const bool subnormal = (__builtin_bit_cast(Bits, x) & field) == 0;
  const auto bits = __builtin_bit_cast(Bits, subnormal ? x * T(Bits{1} << fraction_bits) : x);
  const bool ordinary = x != 0 && __builtin_isfinite(x);
  const int stored = static_cast<int>((bits & field) >> fraction_bits);
  *exponent = ordinary ? stored - (bias - 1) - (subnormal ? fraction_bits : 0) : 0;
  return ordinary ? __builtin_bit_cast(T, (bits & ~field) | Bits{bias - 1} << fraction_bits) : x;
}

template <typename T>
T split_fraction(T x, T* whole) {
  *whole = trunc(x);
  return copysign(__builtin_isinf(x) ? T(0) : x - *whole, x);
}

}  // namespace
}  // namespace spoke::library

namespace library = spoke::library;

// clang-format off
#define SPOKE_COMPLEX_FUNCTION(T, suffix, name)                                                  \
  _Complex T name##suffix(_Complex T z) {                                                        \
    const auto [re, im] = library::name<T>({__real__ z, __imag__ z});                            \
    return __builtin_complex(re, im);                                                            \
  }

// The functions that write through a pointer are here so that the variable can stay in a register.
#define SPOKE_FUNCTIONS_OF(T, suffix, mode)                                                      \
  _Complex T __mul##mode##c3(T a, T b, T c, T d) {                                               \
    const auto [re, im] = library::multiply<T>({a, b}, {c, d});                                  \
    return __builtin_complex(re, im);                                                            \
  }                                                                                              \
  _Complex T __div##mode##c3(T a, T b, T c, T d) {                                               \
    const auto [re, im] = library::divide<T>({a, b}, {c, d});                                    \
    return __builtin_complex(re, im);                                                            \
  }                                                                                              \
  _Complex T cpow##suffix(_Complex T x, _Complex T y) {                                          \
    const auto [re, im] = library::cpow<T>({__real__ x, __imag__ x}, {__real__ y, __imag__ y});  \
    return __builtin_complex(re, im);                                                            \
  }                                                                                              \
  T cabs##suffix(_Complex T z) { return library::hypot(__real__ z, __imag__ z); }                \
  T carg##suffix(_Complex T z) { return library::atan2(__imag__ z, __real__ z); }                \
  SPOKE_COMPLEX_FUNCTION(T, suffix, cproj) SPOKE_COMPLEX_FUNCTION(T, suffix, csqrt)              \
  SPOKE_COMPLEX_FUNCTION(T, suffix, cexp) SPOKE_COMPLEX_FUNCTION(T, suffix, clog)                \
  SPOKE_COMPLEX_FUNCTION(T, suffix, csin) SPOKE_COMPLEX_FUNCTION(T, suffix, csinh)               \
  SPOKE_COMPLEX_FUNCTION(T, suffix, ccos) SPOKE_COMPLEX_FUNCTION(T, suffix, ccosh)               \
  SPOKE_COMPLEX_FUNCTION(T, suffix, ctan) SPOKE_COMPLEX_FUNCTION(T, suffix, ctanh)               \
  SPOKE_COMPLEX_FUNCTION(T, suffix, casin) SPOKE_COMPLEX_FUNCTION(T, suffix, casinh)             \
  SPOKE_COMPLEX_FUNCTION(T, suffix, cacos) SPOKE_COMPLEX_FUNCTION(T, suffix, cacosh)             \
  SPOKE_COMPLEX_FUNCTION(T, suffix, catan) SPOKE_COMPLEX_FUNCTION(T, suffix, catanh)             \
  T modf##suffix(T x, T* whole) { return library::split_fraction(x, whole); }                    \
  void sincos##suffix(T x, T* sine, T* cosine) {                                                 \
    *sine = library::sin(x);                                                                     \
    *cosine = library::cos(x);                                                                   \
  }                                                                                              \
  T fdim##suffix(T x, T y) { return x <= y ? 0 : x - y; }                                        \
  T scalbln##suffix(T x, long n) {                                                               \
    return __builtin_ldexp##suffix(x, static_cast<int>(n < -9999 ? -9999 : n > 9999 ? 9999 : n)); \
  }                                                                                              \
  T nan##suffix(const char*) { return __builtin_nan##suffix(""); }
// clang-format on

extern "C" {

SPOKE_FUNCTIONS_OF(float, f, s)
SPOKE_FUNCTIONS_OF(double, , d)

float frexpf(float x, int* exponent) {
  return library::split_exponent<float, uint32_t, 23, 127>(x, exponent);
}
double frexp(double x, int* exponent) {
  return library::split_exponent<double, uint64_t, 52, 1023>(x, exponent);
}

int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }

int memcmp(const void* left, const void* right, size_t count) {
  const auto* a = static_cast<const unsigned char*>(left);
  const auto* b = static_cast<const unsigned char*>(right);
  for (size_t i = 0; i < count; ++i) {
    if (a[i] != b[i]) return a[i] - b[i];
  }
  return 0;
}

const void* memchr(const void* bytes, int wanted, size_t count) {
  for (const auto* at = static_cast<const unsigned char*>(bytes); count > 0; ++at, --count) {
    if (*at == static_cast<unsigned char>(wanted)) return at;
  }
  return nullptr;
}

size_t strlen(const char* text) {
  size_t length = 0;
  while (text[length] != 0) ++length;
  return length;
}

int strncmp(const char* left, const char* right, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (left[i] != right[i] || left[i] == 0) return memcmp(left + i, right + i, 1);
  }
  return 0;
}

int strcmp(const char* left, const char* right) { return strncmp(left, right, SIZE_MAX); }

int puts(const char* text) { return __builtin_printf("%s\n", text); }

int putchar(int character) {
  __builtin_printf("%c", character);
  return character;
}

// What _FORTIFY_SOURCE makes of the memory functions.

void* __memmove_chk(void* to, const void* from, size_t count, size_t room) {
  if (count > room) __builtin_abort();
  return __builtin_memmove(to, from, count);
}

void* __memcpy_chk(void* to, const void* from, size_t count, size_t room) {
  return __memmove_chk(to, from, count, room);
}

void* __memset_chk(void* to, int byte, size_t count, size_t room) {
  if (count > room) __builtin_abort();
  return __builtin_memset(to, byte, count);
}

[[noreturn]] void __assert_fail(const char* condition, const char* file, unsigned line, const char* function);
}

namespace std {

void terminate() noexcept { __builtin_abort(); }

void __glibcxx_assert_fail(const char* file, int line, const char* function, const char* condition) noexcept {
  __assert_fail(condition, file, line, function);
}

}  // namespace std
