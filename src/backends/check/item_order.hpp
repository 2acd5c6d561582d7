// Happens-before among the work-items of one launch: what barriers, fences and atomics order.
//
// A group runs on one thread, whose clock dates all that it does, so a barrier is a moment. Each thread has
// one of these for the groups that it runs.
#pragma once

#include "backends/check/release_log.hpp"

#include <spoke/builtins.hpp>

#include <optional>
#include <vector>

namespace spoke::backend::check {

/// Work-items are numbered as in access_record. Those that act are in the running group.
class item_order {
public:
  /// `releases` is null for a copy or a fill.
  item_order(release_log* releases, moment& clock, moment start, std::uint32_t group_size,
             std::uint32_t sub_group_width);

  void begin_group(std::uint32_t first_item) {
    // The barriers' moments may stay, as they are no later than anything that this group will do.
    first_item_ = first_item;
    states_.clear();
  }
  void group_barrier(scope fence_scope);
  /// For those `lanes` of the sub-group that starts at `first_item`.
  void sub_group_barrier(std::uint32_t first_item, lane_mask lanes, scope fence_scope);
  void fence(std::uint32_t item, order, scope);
  /// An update is a read, the access itself, then a write.
  void atomic_read(std::uint32_t item, const void* variable, order);
  void atomic_write(std::uint32_t item, const void* variable, order, scope);

  /// Whether `item` made the access itself, or its group did before a barrier.
  [[gnu::always_inline]] bool is_own_or_behind_barrier(const access_record& earlier,
                                                       std::uint32_t item) const {
    return (earlier.item == item || (earlier.time < group_barrier_ && is_in_group(earlier.item))) &&
           earlier.time >= start_;
  }
  /// The same, counting the meetings of its sub-group too.
  bool has_met(const access_record& earlier, std::uint32_t item) const {
    if (is_own_or_behind_barrier(earlier, item)) return true;
    if (earlier.time < start_ || !is_in_group(earlier.item)) return false;
    const std::uint32_t other = earlier.item - first_item_;
    const std::uint32_t own = item - first_item_;
    if (other >> width_shift_ != own >> width_shift_) return false;
    const segment& met = segments_[own];
    return earlier.time < sub_group_barriers_[own >> width_shift_] ||
           (earlier.time < met.barrier && (met.lanes >> (other & ((1U << width_shift_) - 1)) & 1) != 0);
  }
  /// Whether atomics and fences have passed an access of this launch on to `item`.
  bool was_acquired(const access_record& earlier, std::uint32_t item) const;

  /// Whether another group of this launch made the access.
  [[gnu::always_inline]] bool is_of_another_group(const access_record& earlier) const {
    return earlier.time >= start_ && !is_in_group(earlier.item);
  }

  /// The narrowest scope that holds both.
  scope common_scope(std::uint32_t other, std::uint32_t item) const;

private:
  /// The last barrier that a work-item held with only some lanes of its sub-group, and all that it has met
  /// so.
  struct segment {
    moment barrier = 0;
    lane_mask lanes = 0;
  };

  struct item_state {
    knowledge acquired;
    /// Read without acquiring, and waiting for a fence.
    knowledge seen;
    /// As of its last release fence.
    released_accesses fenced;
    knowledge acquired_at_fence;
  };

  bool is_in_group(std::uint32_t item) const { return item - first_item_ < group_size_; }
  item_state& state_of(std::uint32_t item);
  released_accesses history_of(std::uint32_t item, scope reach);
  /// The members of a meeting pool what they have acquired. `is_member` takes a position in the group.
  void share_knowledge(std::uint32_t begin, std::uint32_t end, auto is_member,
                       std::optional<scope> wider_fence);

  release_log* const releases_;
  moment& clock_;
  const moment start_;
  const std::uint32_t group_size_;
  const unsigned width_shift_;
  std::uint32_t first_item_ = 0;
  moment group_barrier_ = 0;
  std::vector<moment> sub_group_barriers_;
  std::vector<segment> segments_;
  /// Empty until a work-item of the group acquires or releases, which few kernels do.
  std::vector<item_state> states_;
};

}  // namespace spoke::backend::check
