// Spoke's implementation of the Kokkos 5 programming model: see docs/kokkos.md.
#pragma once

#include <kokkos/Kokkos_hwloc.hpp>
#include <kokkos/detail/crs.hpp>
#include <kokkos/detail/memory_pool.hpp>
#include <kokkos/detail/nested.hpp>
#include <kokkos/detail/parallel.hpp>
#include <kokkos/detail/search_reducers.hpp>
#include <kokkos/detail/special_functions.hpp>
#include <kokkos/detail/submdspan.hpp>
#include <kokkos/detail/unique_token.hpp>

// Code under KOKKOS_ENABLE_SYCL calls these with no header of its own.
#include <sycl/builtins.hpp>

// Kokkos programs count on getting these too.
#include <cassert>
#include <cfloat>
#include <cinttypes>
#include <climits>
#include <cstring>
#include <iostream>
#include <map>
#include <sstream>
#include <tuple>
#include <typeinfo>
