#pragma once

#include "runtime/graphs/step.hpp"

#include <span>

namespace spoke {

/// The same work as a chain, in which each run of steps that need no host is one command. Such a batch takes
/// one turn at its stream, fuses kernels, and lets the driver replay it. Its runs must follow one another.
std::vector<step> in_batches(std::span<const step> steps, device& target);

}  // namespace spoke
