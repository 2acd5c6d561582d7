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

std::uint32_t vector_bytes();

/// Differs between processors for which `native` code differs.
std::string processor_fingerprint();

/// Whether the processor has a level of the x86-64 psABI, such as `x86-64-v3`.
bool has_level(std::string_view level);

/// For cpu_arena.
std::uint64_t streaming_bytes();

}  // namespace spoke::backend::cpu
