// Works out the steps of a kernel's work model for one work-item.
#pragma once

#include "format/footprint.hpp"
#include "format/work_model.hpp"

#include <optional>

namespace spoke {

using work_value = std::optional<__int128>;

/// With a result for each step. `seed` decides the iterations of loops, and the choices that data would make.
std::vector<work_value> sample_work(const format::work_model& model, const format::launch_arguments& launch,
                                    const std::array<std::size_t, 3>& global_id, std::uint32_t seed);

}  // namespace spoke
