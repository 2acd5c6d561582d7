// Printing and stopping, on the host and in kernels.
#pragma once

#include <kokkos/Kokkos_Macros.hpp>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

// <cassert> declares it only without NDEBUG.
extern "C" __attribute__((noreturn)) void __assert_fail(const char*, const char*, unsigned,
                                                        const char*) noexcept;

namespace Kokkos {

template <class... Arguments>
KOKKOS_FORCEINLINE_FUNCTION void printf(const char* format, Arguments... arguments) {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wformat-security"
  std::printf(format, arguments...);
#pragma clang diagnostic pop
}

namespace Impl {

/// Where a kernel's message goes to standard output, the host's goes to standard error.
template <class... Arguments>
[[noreturn]] KOKKOS_FORCEINLINE_FUNCTION void abort_with(const char* format, Arguments... arguments) {
  if (__spoke_is_device()) {
    std::printf(format, arguments...);
  } else {
    std::fflush(stdout);
    std::fprintf(stderr, format, arguments...);
  }
  std::abort();
}

[[noreturn]] inline void throw_runtime_exception(const std::string& message) {
  throw std::runtime_error(message);
}

}  // namespace Impl

/// In a kernel it is a failed assertion, whose message every device sends to standard error.
[[noreturn]] inline void abort(const char* message) {
  if (__spoke_is_device()) __assert_fail(message, "kernel", 0, "Kokkos::abort");
  Impl::abort_with("%s\n", message);
}

}  // namespace Kokkos

#if defined(NDEBUG) && !defined(KOKKOS_ENABLE_DEBUG)
#define KOKKOS_ASSERT(...)
#else
#define KOKKOS_ASSERT(...)                                                                                  \
  {                                                                                                         \
    if (!bool(__VA_ARGS__))                                                                                 \
      ::Kokkos::Impl::abort_with("%s:%d: Kokkos assertion failed: %s\n", __FILE__, __LINE__, #__VA_ARGS__); \
  }
#endif
#define KOKKOS_EXPECTS(...) KOKKOS_ASSERT(__VA_ARGS__)
#define KOKKOS_ENSURES(...) KOKKOS_ASSERT(__VA_ARGS__)
