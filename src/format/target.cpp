#include "format/target.hpp"

#include "format/host.hpp"

namespace spoke::format {

int architecture_number(const target& which) {
  if (which.kind == target_kind::ptx) return std::stoi(which.processor.substr(std::size("sm_") - 1));
  return which.kind == target_kind::spirv || host_is_arm ? 0 : 1;
}

}  // namespace spoke::format
