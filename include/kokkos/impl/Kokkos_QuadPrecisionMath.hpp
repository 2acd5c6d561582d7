// Libraries include this whatever the configuration. It has functions of __float128 only under
// KOKKOS_ENABLE_LIBQUADMATH, which Spoke does not define.
#pragma once

#include <kokkos/Kokkos_Macros.hpp>
