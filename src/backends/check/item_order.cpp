#include "backends/check/item_order.hpp"

#include <algorithm>
#include <bit>

namespace spoke::backend::check {
namespace {

bool acquires(order wanted) { return wanted == order::acquire || wanted >= order::acq_rel; }
bool releases(order wanted) { return wanted >= order::release; }

}  // namespace

item_order::item_order(release_log* releases, moment& clock, moment start, std::uint32_t group_size,
                       std::uint32_t sub_group_width)
    : releases_(releases),
      clock_(clock),
      start_(start),
      group_size_(group_size),
      width_shift_(std::countr_zero(sub_group_width)),
      sub_group_barriers_((group_size + sub_group_width - 1) / sub_group_width),
      segments_(group_size) {}

item_order::item_state& item_order::state_of(std::uint32_t item) {
  states_.resize(group_size_);
  return states_[item - first_item_];
}

released_accesses item_order::history_of(std::uint32_t item, scope reach) {
  const std::uint32_t local = item - first_item_;
  return {++clock_, std::max(sub_group_barriers_[local >> width_shift_], segments_[local].barrier),
          group_barrier_, reach >= scope::device};
}

void item_order::share_knowledge(std::uint32_t begin, std::uint32_t end, auto is_member,
                                 std::optional<scope> wider_fence) {
  if (states_.empty() && !wider_fence) return;
  knowledge shared;
  for (std::uint32_t local = begin; local < end; ++local) {
    if (!is_member(local)) continue;
    const item_state& member = state_of(first_item_ + local);
    shared.add(member.acquired);
    shared.add(member.seen);
  }
  for (std::uint32_t local = begin; local < end; ++local) {
    if (!is_member(local)) continue;
    states_[local].acquired = shared;
    if (wider_fence) fence(first_item_ + local, order::release, *wider_fence);
  }
}

void item_order::group_barrier(scope fence_scope) {
  group_barrier_ = ++clock_;
  share_knowledge(
      0, group_size_, [](std::uint32_t) { return true; },
      fence_scope > scope::work_group ? std::optional(fence_scope) : std::nullopt);
}

void item_order::sub_group_barrier(std::uint32_t first_item, lane_mask lanes, scope fence_scope) {
  const std::uint32_t begin = first_item - first_item_;
  const std::uint32_t end = std::min(group_size_, begin + (1U << width_shift_));
  const auto is_member = [&](std::uint32_t local) { return (lanes >> (local - begin) & 1) != 0; };
  ++clock_;
  if (std::countr_one(lanes) >= static_cast<int>(end - begin)) {
    sub_group_barriers_[begin >> width_shift_] = clock_;
  } else {
    for (std::uint32_t local = begin; local < end; ++local) {
      if (is_member(local)) segments_[local] = {clock_, segments_[local].lanes | lanes};
    }
  }
  share_knowledge(begin, end, is_member,
                  fence_scope > scope::sub_group ? std::optional(fence_scope) : std::nullopt);
}

void item_order::fence(std::uint32_t item, order wanted, scope reach) {
  item_state& state = state_of(item);
  if (acquires(wanted)) state.acquired.add(state.seen);
  // A narrow fence takes nothing away from a wide one before it, so it counts as wide.
  if (!releases(wanted)) return;
  state.fenced = history_of(item, state.fenced.leaves_group ? scope::device : reach);
  state.acquired_at_fence = state.acquired;
}

void item_order::atomic_read(std::uint32_t item, const void* variable, order wanted) {
  releases_->read(variable, [&](const knowledge& brought) {
    item_state& state = state_of(item);
    (acquires(wanted) ? state.acquired : state.seen).add(brought);
  });
}

void item_order::atomic_write(std::uint32_t item, const void* variable, order wanted, scope reach) {
  if (!releases(wanted) && (states_.empty() || state_of(item).fenced.own == 0)) return;
  const item_state& state = state_of(item);
  released_accesses passed = releases(wanted) ? history_of(item, reach) : state.fenced;
  passed.leaves_group |= state.fenced.leaves_group;
  releases_->add(first_item_, {++clock_, variable, item, passed},
                 releases(wanted) ? state.acquired : state.acquired_at_fence);
}

scope item_order::common_scope(std::uint32_t other, std::uint32_t item) const {
  if (!is_in_group(other)) return scope::device;
  return (other - first_item_) >> width_shift_ == (item - first_item_) >> width_shift_ ? scope::sub_group
                                                                                       : scope::work_group;
}

bool item_order::was_acquired(const access_record& earlier, std::uint32_t item) const {
  if (states_.empty()) return false;
  const knowledge& acquired = states_[item - first_item_].acquired;
  const moment time = earlier.time;
  const std::uint32_t group_start = earlier.item - earlier.item % group_size_;
  const auto sub_group_of = [&](std::uint32_t member) { return (member - group_start) >> width_shift_; };

  // Only the access's own group can have passed it on first.
  return releases_->any_after(group_start, time, [&](const release& each) {
    const released_accesses& passed = each.passed;
    const bool holds_access =
        time < passed.group || (each.item == earlier.item && time < passed.own) ||
        (sub_group_of(each.item) == sub_group_of(earlier.item) && time < passed.sub_group);
    const bool reaches = passed.leaves_group || group_start == first_item_;
    return holds_access && reaches && acquired.covers(each.variable, each.number);
  });
}

}  // namespace spoke::backend::check
