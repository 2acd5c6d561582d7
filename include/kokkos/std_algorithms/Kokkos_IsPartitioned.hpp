#include <kokkos/Kokkos_StdAlgorithms.hpp>
