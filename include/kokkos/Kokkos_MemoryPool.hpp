#pragma once

#include <kokkos/Kokkos_Core.hpp>
