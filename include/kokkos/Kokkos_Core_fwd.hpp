// Declarations of the spaces, and which of them are the defaults.
#pragma once

#include <kokkos/Kokkos_Macros.hpp>

namespace Kokkos {

class SYCL;
class Serial;
class Threads;

class HostSpace;
class AnonymousSpace;
class SYCLDeviceUSMSpace;
class SYCLSharedUSMSpace;
class SYCLHostUSMSpace;

using DefaultExecutionSpace = SYCL;
#ifdef KOKKOS_ENABLE_OPENMP
class OpenMP;
using DefaultHostExecutionSpace = OpenMP;
#else
using DefaultHostExecutionSpace = Threads;
#endif

using SharedSpace = SYCLSharedUSMSpace;
using SharedHostPinnedSpace = SYCLHostUSMSpace;
inline constexpr bool has_shared_space = true;
inline constexpr bool has_shared_host_pinned_space = true;

namespace Experimental {
using SYCL = Kokkos::SYCL;
using SYCLDeviceUSMSpace = Kokkos::SYCLDeviceUSMSpace;
using SYCLSharedUSMSpace = Kokkos::SYCLSharedUSMSpace;
using SYCLHostUSMSpace = Kokkos::SYCLHostUSMSpace;
}  // namespace Experimental

struct LayoutLeft;
struct LayoutRight;
struct LayoutStride;

template <class ExecutionSpace, class MemorySpace>
struct Device;
template <class ExecutionSpace>
class ScratchMemorySpace;
template <class DataType, class... Properties>
class View;

}  // namespace Kokkos
