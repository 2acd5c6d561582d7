#pragma once

#include <kokkos/detail/utilities.hpp>
