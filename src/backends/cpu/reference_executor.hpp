// Runs kernels in the plainest way: one work-item after another, each on a fibre if it must wait for others.
// It is the oracle for the optimised CPU code and the base of the checking device.
#pragma once

#include "format/reference_abi.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace spoke::backend {

/// Makes the cpu_entry of a dlopened kernel usable if it was built for the `reference` target.
void connect_reference_executor(void* library);

/// Where one work-item has stopped.
struct stop {
  const format::work_item* item = nullptr;
  /// False once the work-item has returned; the rest then means nothing.
  bool waiting = false;
  format::meeting_kind kind{};
  std::uint32_t site = 0;
  std::uint64_t value = 0;
  std::uint32_t from_lane = 0;
  /// The lanes that it waits for, at a meeting of its sub-group.
  lane_mask members = 0;
};

class execution_observer {
public:
  virtual ~execution_observer() = default;
  /// In a kernel that is not an nd_range kernel, each work-item is a group.
  virtual void begin_group(std::uint64_t /*first_item*/) {}
  /// `first` is about to go on. `all` is its whole group or sub-group, as the kind of meeting has it.
  virtual void meet(const stop& /*first*/, std::span<const stop> /*all*/) {}
  /// The groups have all run. It may name more, which then run on the same fibres.
  virtual bool more_groups(std::uint64_t& /*begin*/, std::uint64_t& /*end*/) { return false; }
};

/// A copy of a closure, aligned as its kernel needs.
class aligned_closure {
public:
  aligned_closure(const format::reference_kernel& kernel, const void* closure);
  const std::byte* data() const { return static_cast<const std::byte*>(start_); }

private:
  std::vector<std::byte> storage_;
  void* start_;
};

/// Does what format::cpu_entry describes, for a closure that is aligned. A work-item that has returned holds
/// up no barrier.
void run_reference_kernel(const format::reference_kernel& kernel, const void* closure,
                          const format::launch_parameters& parameters, std::uint64_t begin, std::uint64_t end,
                          const format::cpu_arena& arena, execution_observer& observer);

}  // namespace spoke::backend
