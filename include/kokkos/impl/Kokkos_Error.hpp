#pragma once

#include <kokkos/detail/abort.hpp>
