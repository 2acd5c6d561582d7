#pragma once

#include <cstdint>

namespace spoke::cli {

struct selftest_options {
  /// For random kernels.
  unsigned seconds = 45;
  std::uint64_t first_seed = 0;
};

/// `spoke selftest`. Returns its exit status.
int selftest(const selftest_options& options);

}  // namespace spoke::cli
