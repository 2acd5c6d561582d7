// Takes the backend's place in a build that has no Level Zero headers.
#include "backends/interface/backend.hpp"
#include "support/error.hpp"

namespace spoke::backend {

std::vector<discovery> discover_level_zero() {
  fail(sycl::errc::platform,
       "Spoke was built without Level Zero's headers; install them (libze-dev) and build it again");
}

bool level_zero_may_have_gpu() { return false; }

}  // namespace spoke::backend
