// Facts about the machine that the program runs on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace spoke::backend::cpu {

std::size_t physical_memory_bytes();
std::size_t available_memory_bytes();

/// A field of the first processor in /proc/cpuinfo, or empty.
std::string processor_fact(std::string_view field);

/// For cpu_arena.
std::uint64_t streaming_bytes();

}  // namespace spoke::backend::cpu
