#pragma once

#include <kokkos/detail/complex.hpp>
