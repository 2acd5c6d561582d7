#pragma once

#include "impl/Kokkos_Profiling.hpp"
