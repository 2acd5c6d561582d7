#include "backends/cpu/host_processor.hpp"
#include "backends/cpu/instruction_set.hpp"
#include "format/archive.hpp"
#include "format/digest.hpp"
#include "format/host.hpp"
#include "support/environment.hpp"

#include <sys/auxv.h>

namespace spoke::backend::cpu {

/// Linux gives only numbers: those of the core's designer and of the design.
processor_identity identify_processor() {
  const std::string part = processor_fact("CPU part");
  const std::string designer = processor_fact("CPU implementer");
  const std::string vendor = designer == "0x41" ? "Arm" : designer.empty() ? "unknown" : designer;
  return {"AArch64 processor" + (part.empty() ? "" : ", part " + part), vendor, 0, "aarch64"};
}

std::uint32_t vector_bytes() { return 16; }

std::uint32_t chosen_vector_bytes() {
  environment::choice("SPOKE_CPU_VECTORS", {"neon"});
  return vector_bytes();
}

std::string processor_fingerprint() {
  return format::digest::of(format::encode(identify_processor().name, std::uint64_t{getauxval(AT_HWCAP)},
                                           std::uint64_t{getauxval(AT_HWCAP2)}))
      .hex();
}

bool has_level(std::string_view level, std::uint32_t /*most_vector_bytes*/) {
  return level == format::arm_baseline;
}

}  // namespace spoke::backend::cpu
