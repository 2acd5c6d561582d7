#include "driver/targets/targets.hpp"

#include "format/host.hpp"
#include "format/typed_text.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

namespace spoke::driver {
namespace {

using format::target_kind;

/// So that old drivers take the code. Codegen raises it for an architecture that needs a later one.
constexpr std::uint32_t oldest_ptx_version = 74;

/// The number in a name such as sm_90, or 0.
unsigned architecture_of(const std::string& name) {
  const bool is_gpu =
      name.starts_with("sm_") && name.size() < 8 && name.find_first_not_of("0123456789", 3) == name.npos;
  return is_gpu ? std::strtoul(&name[3], nullptr, 10) : 0;
}

device_kind spirv_kind(std::uint32_t width) {
  format::target target{target_kind::spirv, "spirv", 0, {}};
  // Intel's drivers took nothing later up to their release 24.09.
  target.spirv.minor_version = 2;
  target.spirv.sub_group_width = width;
  // The least that OpenCL allows, less the pointer to local memory.
  target.spirv.parameter_bytes = 1016;
  return {target, width};
}

}  // namespace

std::vector<device_kind> kinds_of(const std::string& name) {
  const format::target cpu{target_kind::cpu, name, 0, {}};
  if (format::host_is_arm) {
    if (name == format::arm_baseline) return {{cpu, 4}};
  } else {
    if (name == "x86-64" || name == "x86-64-v2") return {{cpu, 4}, {cpu, 8}, {cpu, 16}};
    if (name == "x86-64-v3") return {{cpu, 8}, {cpu, 16}};
    if (name == "x86-64-v4") return {{cpu, 16}};
  }
  if (name == "spirv") return {spirv_kind(16), spirv_kind(8), spirv_kind(1)};
  if (architecture_of(name) >= format::ptx_oldest_architecture) {
    return {{{target_kind::ptx, name, oldest_ptx_version, {}}, 0}};
  }
  throw std::runtime_error(
      "--spoke-targets has no target called '" + name + "'; it takes " +
      (format::host_is_arm ? format::arm_baseline : "x86-64, x86-64-v2, x86-64-v3, x86-64-v4") +
      ", spirv, and NVIDIA architectures from sm_" + std::to_string(format::ptx_oldest_architecture) +
      " on, with commas between");
}

std::vector<std::string> parse_targets(const std::string& list) {
  std::vector<std::string> names;
  std::istringstream words(format::plain_words(list) + ',');
  for (std::string name; std::getline(words, name, ',');) {
    kinds_of(name);
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  std::ranges::sort(names, std::greater{},
                    [](const std::string& name) { return std::pair(architecture_of(name), name); });
  return names;
}

}  // namespace spoke::driver
