#pragma once

#include <kokkos/detail/initialize.hpp>
