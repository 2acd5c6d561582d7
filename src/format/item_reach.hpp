// Which addresses each work-item of a launch can touch, from the steps of footprint.hpp.
#pragma once

#include "format/footprint.hpp"

namespace spoke::format {

/// A work-item's value is the sum of its ids times their strides, and of something in `rest`.
struct item_reach {
  /// For the local id and then the group id of each axis. Without work-groups, each work-item is a group.
  std::array<__int128, 6> strides{};
  interval rest;
  /// Over the whole launch.
  interval all;
};

/// In the order of the footprint's results.
std::vector<item_reach> item_reaches(const footprint& addresses, const launch_arguments& launch);

bool may_overlap(const item_reach& a, const item_reach& b);

/// Whether an address can be in both only for one and the same work-item. Both launches have this shape.
bool only_within_items(const item_reach& a, const item_reach& b, const launch_arguments& launch);

}  // namespace spoke::format
