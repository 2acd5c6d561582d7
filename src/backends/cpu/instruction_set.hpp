// What differs between x86-64 and Arm. Each has a source file, of which a build takes one.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace spoke::backend::cpu {

struct processor_identity {
  std::string name;
  std::string vendor;
  std::uint32_t vendor_id = 0;
  const char* architecture = "";
};
processor_identity identify_processor();

std::uint32_t vector_bytes();
/// The same, or less if SPOKE_CPU_VECTORS says so.
std::uint32_t chosen_vector_bytes();

/// Differs between processors for which `native` code differs.
std::string processor_fingerprint();

/// Whether the processor runs code for a name that --spoke-targets takes, with vectors of at most this size.
bool has_level(std::string_view level, std::uint32_t most_vector_bytes);

}  // namespace spoke::backend::cpu
