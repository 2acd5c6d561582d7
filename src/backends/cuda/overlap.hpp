// Runs an out-of-order queue's commands side by side, on several of the driver's streams.
//
// SYCL would allow that for any two that name no dependency, but many programs leave out dependencies that
// they need. So the order is kept wherever one command may write what another touches, and a marker or a wait
// covers all earlier commands. The stream then differs from an ordinary one only in its times.
#pragma once

#include "backends/interface/backend.hpp"

namespace spoke::backend::cuda {

std::unique_ptr<backend::stream> make_overlapping_stream(backend::device& owner);

}  // namespace spoke::backend::cuda
