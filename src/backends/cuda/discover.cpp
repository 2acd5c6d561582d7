#include "runtime/backend.hpp"

namespace spoke::backend {

discovery discover_cuda() {
  discovery found;
  found.reason = "this build has no CUDA backend";
  return found;
}

}  // namespace spoke::backend
