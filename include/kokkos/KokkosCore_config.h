#pragma once

#include <kokkos/Kokkos_Macros.hpp>
