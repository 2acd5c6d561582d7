// Compiles one kernel with spoke-codegen and runs it, with no cache and no specialiser in between.
#pragma once

#include "selftest/random/plan.hpp"

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace spoke {
class device;
}

namespace spoke::random {

struct outcome {
  std::array<std::vector<std::byte>, buffer_count> buffers;
  std::string report;
  bool offers_variants = true;
  /// Whether SPOKE_CUDA_COARSEN=always chooses the coarse entry for this launch.
  bool is_coarse_if_asked = false;
};

/// Calls the code itself, so that it can split the launch at odd places and put unmapped pages beside the
/// memory. What lies outside the kernel's footprint is scrambled meanwhile.
outcome run_on_host(const plan& planned, const std::string& bitcode, const format::target& target);

outcome run_on_device(const plan& planned, const std::string& bitcode, device& runner,
                      const format::target& target);

/// Empty if there is no difference.
std::string describe_difference(const plan& planned, const outcome& expected, const outcome& actual);

}  // namespace spoke::random
