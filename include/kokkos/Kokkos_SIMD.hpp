// Kokkos's SIMD types. One binary serves every device, and each puts neighbouring iterations in its own
// lanes, so `simd<T>` has one element. A width that is asked for is kept.
#pragma once

#include <kokkos/detail/simd_functions.hpp>
