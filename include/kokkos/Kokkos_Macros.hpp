// The configuration that programs test for, and the annotations that they put on functions.
#pragma once

#include <spoke/builtins.hpp>

#define KOKKOS_VERSION 50002
#define KOKKOS_VERSION_MAJOR 5
#define KOKKOS_VERSION_MINOR 0
#define KOKKOS_VERSION_PATCH 2
#define KOKKOS_VERSION_LESS(major, minor, patch) (KOKKOS_VERSION < (major) * 10000 + (minor) * 100 + (patch))
#define KOKKOS_VERSION_EQUAL(major, minor, patch) \
  (KOKKOS_VERSION == (major) * 10000 + (minor) * 100 + (patch))
#define KOKKOS_VERSION_GREATER_EQUAL(major, minor, patch) (!KOKKOS_VERSION_LESS(major, minor, patch))
#define KOKKOS_VERSION_LESS_EQUAL(major, minor, patch) KOKKOS_VERSION_LESS(major, minor, (patch) + 1)
#define KOKKOS_VERSION_GREATER(major, minor, patch) (!KOKKOS_VERSION_LESS_EQUAL(major, minor, patch))

/// Tells this implementation from others.
#define KOKKOS_IMPLEMENTATION_SPOKE 1

#define KOKKOS_ENABLE_SYCL
#define KOKKOS_ENABLE_SERIAL
#define KOKKOS_ENABLE_THREADS
#ifdef _OPENMP
#define KOKKOS_ENABLE_OPENMP
#endif
#define KOKKOS_ENABLE_DEFAULT_DEVICE_TYPE_SYCL
#define KOKKOS_ENABLE_DEPRECATED_CODE_4
#define KOKKOS_ENABLE_DEPRECATED_CODE_5
#define KOKKOS_ENABLE_CXX11_DISPATCH_LAMBDA
#define KOKKOS_ENABLE_COMPLEX_ALIGN
#define KOKKOS_ENABLE_LIBDL
#define KOKKOS_HAS_SHARED_SPACE
#define KOKKOS_HAS_SHARED_HOST_PINNED_SPACE
#define KOKKOS_COMPILER_CLANG (__clang_major__ * 100 + __clang_minor__ * 10 + __clang_patchlevel__)
#if __cplusplus > 202302L
#define KOKKOS_ENABLE_CXX26
#elif __cplusplus > 202002L
#define KOKKOS_ENABLE_CXX23
#elif __cplusplus == 202002L
#define KOKKOS_ENABLE_CXX20
#else
#define KOKKOS_ENABLE_CXX17
#endif
#if defined(KOKKOS_ENABLE_DEBUG) && !defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
#define KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
#endif

// Any function that a kernel can see may run on the device, so most of these have nothing to say. The
// first lets kernels of other files call the function.
#define KOKKOS_FUNCTION __attribute__((annotate("spoke.optional")))
#define KOKKOS_INLINE_FUNCTION inline
#define KOKKOS_FORCEINLINE_FUNCTION inline __attribute__((always_inline))
#define KOKKOS_DEFAULTED_FUNCTION inline
#define KOKKOS_INLINE_FUNCTION_DELETED
#define KOKKOS_RELOCATABLE_FUNCTION SPOKE_EXTERNAL
#define KOKKOS_DEDUCTION_GUIDE
#define KOKKOS_LAMBDA [=]
#define KOKKOS_CLASS_LAMBDA [ =, *this ]
#define KOKKOS_RESTRICT __restrict__
#define KOKKOS_DEPRECATED [[deprecated]]
#define KOKKOS_DEPRECATED_WITH_COMMENT(comment) [[deprecated(comment)]]
#define KOKKOS_ATTRIBUTE_NODISCARD [[nodiscard]]
#define KOKKOS_MEMORY_ALIGNMENT 64
#define KOKKOS_INVALID_INDEX (~std::size_t(0))
#define KOKKOS_IMPL_CTOR_DEFAULT_ARG KOKKOS_INVALID_INDEX

// Nothing here is marked deprecated, and Clang's warnings of unreachable code are off unless asked for.
#define KOKKOS_IMPL_DISABLE_DEPRECATED_WARNINGS_PUSH()
#define KOKKOS_IMPL_DISABLE_DEPRECATED_WARNINGS_POP()
#define KOKKOS_IMPL_DISABLE_UNREACHABLE_WARNINGS_PUSH()
#define KOKKOS_IMPL_DISABLE_UNREACHABLE_WARNINGS_POP()

#define KOKKOS_IMPL_ON_DEVICE (!__builtin_is_constant_evaluated() && __spoke_is_device())
#define KOKKOS_IMPL_STRIP_PARENS(...) __VA_ARGS__

namespace Kokkos::Impl {
enum class Branch { taken = 1 };
}

// Clang's warnings take a switch over every enumerator to be exhaustive. So they see no path round the code,
// and a function may return from nowhere but a pair of these.
#define KOKKOS_IMPL_IF(condition, code)                            \
  if (condition) {                                                 \
    KOKKOS_IMPL_STRIP_PARENS code                                  \
  } else                                                           \
    switch (static_cast<::Kokkos::Impl::Branch>(condition)) {      \
      case ::Kokkos::Impl::Branch::taken: __builtin_unreachable(); \
    }

// Each takes its code in a second pair of parentheses. The other side's code is dropped before anything asks
// whether it could run there.
#define KOKKOS_IF_ON_DEVICE(code) KOKKOS_IMPL_IF(KOKKOS_IMPL_ON_DEVICE, code)
#define KOKKOS_IF_ON_HOST(code) KOKKOS_IMPL_IF(!KOKKOS_IMPL_ON_DEVICE, code)
