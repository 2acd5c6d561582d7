// What the names in --spoke-targets stand for.
#pragma once

#include "format/job.hpp"

#include <string>
#include <vector>

namespace spoke::driver {

/// One kind of device to compile for.
struct device_kind {
  format::target target;
  /// The sub-group width of kernels that ask for none. The host plans launches by it, so code must match.
  /// 0 if all devices of the kind have one width.
  std::uint32_t default_width;
};

/// Splits a list at its commas, and puts the name of a newer processor before an older one's. Throws for a
/// name that it does not know.
std::vector<std::string> parse_targets(const std::string& list);

/// First the kind that the name stands for, then the same with the widths of other devices that run its code.
std::vector<device_kind> kinds_of(const std::string& name);

}  // namespace spoke::driver
