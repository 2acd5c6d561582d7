// How a launch's work-items are laid out in a driver's groups. It calls no driver.
#pragma once

#include <spoke/device.hpp>

#include "format/launch_abi.hpp"

namespace spoke::backend {

struct grid {
  /// Work-items in a group, and groups, by axis.
  axis_sizes group;
  axis_sizes groups;

  std::size_t group_items() const { return group[0] * group[1] * group[2]; }
};

/// An nd_range kernel's own.
inline grid grid_of_nd_range(const format::launch_parameters& launch) {
  return {{launch.local_size[0], launch.local_size[1], launch.local_size[2]},
          {launch.group_count[0], launch.group_count[1], launch.group_count[2]}};
}

/// For a range kernel. Each size is a power of two.
struct group_wish {
  std::size_t items;
  /// How many axes the kernel lets a group spread over.
  unsigned axes;
  axis_sizes longest;
  /// What axis 0 takes before the others have had their share.
  std::size_t usual_width;
};

/// A group that is no larger along any axis than the range needs.
axis_sizes group_for_range(const format::launch_parameters& launch, const group_wish& wish);

/// As many groups as hold the range.
grid cover_range(const format::launch_parameters& launch, const axis_sizes& group);

}  // namespace spoke::backend
