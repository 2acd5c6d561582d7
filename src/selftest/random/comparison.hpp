// What a random kernel's results are compared with. Both run it on the default device.
#pragma once

#include "selftest/random/saved_case.hpp"

namespace spoke::random {

struct verdict {
  /// Empty if all results agree.
  std::string difference;
  bool was_vectorised = false;
  /// On a GPU, or by rows in step on the CPU.
  bool was_coarsened = false;
};

/// `processor` may be empty for the device's own.
verdict compare_with_reference(const test_case& subject, const std::string& processor);

/// For kernels that the reference may round differently: the generic variant against specialised and
/// coarsened ones, and ahead-of-time code against the variant that would replace it.
verdict compare_variants(const test_case& subject, const std::string& processor);

}  // namespace spoke::random
