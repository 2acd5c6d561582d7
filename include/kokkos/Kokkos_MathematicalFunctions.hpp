#pragma once

#include <kokkos/detail/maths.hpp>
