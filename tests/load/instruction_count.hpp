// Measures cost without a clock, by stepping through code with the processor's trap flag.
#pragma once

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>

namespace spoke::test {

/// Stocks malloc's per-thread cache, without which its cost varies widely with the state of the heap.
inline void stock_allocator() {
  for (std::size_t bytes = 16; bytes <= 1024; bytes += 16) {
    std::array<void* volatile, 4> blocks{};
    for (void* volatile& block : blocks) block = std::malloc(bytes);
    for (void* block : blocks) std::free(block);
  }
}

/// How many instructions this thread runs for `work`, each of which takes microseconds. `work` must not block
/// signals, as starting a thread does.
template <typename Work>
std::uint64_t instructions_for(Work work) {
  static volatile std::uint64_t steps;
  constexpr std::uint64_t trap_flag = 0x100;
  steps = 0;
  stock_allocator();
  const auto before = std::signal(SIGTRAP, [](int) { steps = steps + 1; });
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | trap_flag);
  work();
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~trap_flag);
  std::signal(SIGTRAP, before);
  return steps;
}

}  // namespace spoke::test
