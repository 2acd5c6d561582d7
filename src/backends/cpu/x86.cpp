#include "backends/cpu/host_processor.hpp"
#include "backends/cpu/instruction_set.hpp"
#include "format/archive.hpp"
#include "format/digest.hpp"
#include "support/environment.hpp"

#include <cpuid.h>

#include <algorithm>
#include <array>

namespace spoke::backend::cpu {

processor_identity identify_processor() {
  return {processor_fact("model name"), processor_fact("vendor_id"),
          __builtin_cpu_is("amd")     ? 0x1022U
          : __builtin_cpu_is("intel") ? 0x8086U
                                      : 0U,
          "x86-64"};
}

std::uint32_t vector_bytes() {
  // Codegen asks the same of the processor that it is given.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 16;
  return __builtin_cpu_supports("x86-64-v4") ? 64 : 32;
}

std::string processor_fingerprint() {
  // The vendor, the model and the feature bits, and whether the system has enabled the wide registers.
  format::writer facts;
  for (const auto [leaf, subleaf] : {std::array{0U, 0U}, {1U, 0U}, {7U, 0U}, {7U, 1U}, {0x80000001U, 0U}}) {
    std::array<unsigned, 4> registers{};
    __get_cpuid_count(leaf, subleaf, &registers[0], &registers[1], &registers[2], &registers[3]);
    if (leaf == 1) registers[1] = 0;  // It numbers the core that answered.
    facts(registers);
  }
  facts(vector_bytes());
  return format::digest::of(facts.take()).hex();
}

std::uint32_t chosen_vector_bytes() {
  const std::string_view widest = environment::choice("SPOKE_CPU_VECTORS", {"avx512", "avx2", "sse2"});
  return std::min(vector_bytes(), widest == "avx512" ? 64U : widest == "avx2" ? 32U : 16U);
}

bool has_level(std::string_view level, std::uint32_t most_vector_bytes) {
  if (level == "x86-64-v4") return most_vector_bytes >= 64 && __builtin_cpu_supports("x86-64-v4");
  if (level == "x86-64-v3") return most_vector_bytes >= 32 && __builtin_cpu_supports("x86-64-v3");
  return level == "x86-64-v2" ? __builtin_cpu_supports("x86-64-v2") : level == "x86-64";
}

}  // namespace spoke::backend::cpu
