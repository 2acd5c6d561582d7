#pragma once

#include <kokkos/detail/initialize.hpp>

namespace spoke {
class device;
}

namespace Kokkos::Impl {

/// Fills in what `given` leaves open from the KOKKOS_* variables. Throws std::runtime_error for a bad value.
InitializationSettings with_environment(const InitializationSettings& given);

/// Among the devices of the default device's platform.
spoke::device& choose_device(const InitializationSettings& settings);

}  // namespace Kokkos::Impl
