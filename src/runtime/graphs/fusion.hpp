// Runs neighbouring kernels of a graph as one, in which each work-item does its share of each in turn.
//
// That is right if no work-item touches a byte that another one writes in a different kernel, which is proved
// from each launch's arguments. It pays because data is used again while it is close, and launches are fewer.
#pragma once

#include "runtime/graphs/step.hpp"

namespace spoke {

class fused_kernel;

/// One thread at a time may call.
class fusion {
public:
  fusion(std::vector<step> steps, device& target) : steps_(std::move(steps)), target_(target) {}

  /// As many as it was given. A fused kernel stands in the place of its first part.
  const std::vector<step>& steps() const { return steps_; }

  /// Call it before a run. It waits for no compiler, and returns whether the steps have changed.
  bool advance();

private:
  struct group {
    /// Of the kernels, in order. Any step between them does nothing.
    std::vector<std::uint32_t> positions;
    fused_kernel* fused;
  };

  void find_groups();
  void adopt(const group& parts);

  std::vector<step> steps_;
  device& target_;
  unsigned calls_ = 0;
  /// Those whose code has yet to come.
  std::vector<group> awaited_;
};

}  // namespace spoke
