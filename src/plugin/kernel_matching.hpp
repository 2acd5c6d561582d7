// Finds the kernel of the device pass that stands for each kernel of the host pass.
#pragma once

#include "plugin/closure_layout.hpp"
#include "plugin/descriptions.hpp"

namespace spoke::plugin {

struct matched_kernel {
  described_kernel* host;
  described_kernel* device;
  /// What makes the device's closure from the host's, if they differ.
  std::optional<std::vector<byte_move>> moves;
};

/// Reports, as errors of the host pass, each of its kernels that has no match or whose captures disagree.
std::vector<matched_kernel> match_kernels(std::vector<described_kernel>& host,
                                          std::vector<described_kernel>& device);

}  // namespace spoke::plugin
