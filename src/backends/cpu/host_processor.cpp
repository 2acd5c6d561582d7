#include "backends/cpu/host_processor.hpp"

#include "format/archive.hpp"
#include "format/digest.hpp"

#include <cpuid.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

namespace spoke::backend::cpu {
namespace {

/// The text after the colon on the first line that starts with `field`.
std::string system_fact(const char* path, std::string_view field) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(field))
      return line.substr(std::min(line.find_first_not_of(" \t:", field.size()), line.size()));
  }
  return {};
}

}  // namespace

std::size_t physical_memory_bytes() {
  static const std::size_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return bytes;
}

std::size_t available_memory_bytes() {
  return std::strtoull(system_fact("/proc/meminfo", "MemAvailable").c_str(), nullptr, 10) * 1024;
}

std::string processor_fact(std::string_view field) { return system_fact("/proc/cpuinfo", field); }

bool has_level(std::string_view level) {
  if (level == "x86-64-v4") return __builtin_cpu_supports("x86-64-v4");
  if (level == "x86-64-v3") return __builtin_cpu_supports("x86-64-v3");
  return level == "x86-64-v2" ? __builtin_cpu_supports("x86-64-v2") : level == "x86-64";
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

std::uint64_t streaming_bytes() {
  // A virtual machine is told the size of the whole cache, which it shares with cores that it cannot see.
  const std::int64_t own_share = sysconf(_SC_NPROCESSORS_ONLN) * (6 << 20);
  return std::max<std::int64_t>(std::min(sysconf(_SC_LEVEL3_CACHE_SIZE), own_share), 32 << 20);
}

}  // namespace spoke::backend::cpu
