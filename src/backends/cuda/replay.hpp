#pragma once

#include "backends/cuda/gpu.hpp"
#include "backends/interface/backend.hpp"

namespace spoke::backend::cuda {

/// As CUDA graphs. A command that no node can hold is given to the stream each time, between two of them.
/// The thread has entered the GPU.
std::unique_ptr<backend::replay> make_replay(const gpu& owner, std::span<const replayed_step> steps);

}  // namespace spoke::backend::cuda
