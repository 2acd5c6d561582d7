#pragma once

#include <kokkos/detail/atomics.hpp>
