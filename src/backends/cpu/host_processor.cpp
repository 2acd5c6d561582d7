#include "backends/cpu/host_processor.hpp"

#include <unistd.h>

#include <algorithm>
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

std::uint64_t streaming_bytes() {
  // A virtual machine is told the size of the whole cache, which it shares with cores that it cannot see.
  const std::int64_t own_share = sysconf(_SC_NPROCESSORS_ONLN) * (6 << 20);
  return std::max<std::int64_t>(std::min(sysconf(_SC_LEVEL3_CACHE_SIZE), own_share), 32 << 20);
}

}  // namespace spoke::backend::cpu
