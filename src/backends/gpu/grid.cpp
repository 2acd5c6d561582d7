#include "backends/gpu/grid.hpp"

#include "support/arithmetic.hpp"

#include <algorithm>
#include <bit>

namespace spoke::backend {

axis_sizes group_for_range(const format::launch_parameters& launch, const group_wish& wish) {
  const auto covering = [&](unsigned axis, std::size_t most) -> std::size_t {
    return axis < wish.axes ? std::bit_ceil(std::min({launch.global_size[axis], most, wish.longest[axis]}))
                            : 1;
  };
  const std::size_t width = covering(0, std::min(wish.usual_width, wish.items));
  const std::size_t height = covering(1, wish.items / width);
  const std::size_t depth = covering(2, wish.items / (width * height));
  // What the slower axes leave unused goes back to the fastest.
  return {covering(0, wish.items / (height * depth)), height, depth};
}

grid cover_range(const format::launch_parameters& launch, const axis_sizes& group) {
  grid covered{group, {}};
  for (unsigned axis = 0; axis < 3; ++axis)
    covered.groups[axis] = divide_up(launch.global_size[axis], group[axis]);
  return covered;
}

}  // namespace spoke::backend
