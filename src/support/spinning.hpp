// For threads that wait too briefly to sleep.
#pragma once

#include <cstdint>

namespace spoke {

/// A clock that is quick to read, and ticks 2 or 3 times in a nanosecond. On Arm it may move in steps of a
/// hundred.
inline std::uint64_t cycles_now() {
#ifdef __aarch64__
  static const std::uint64_t cycles_per_tick = 2'000'000'000 / __builtin_arm_rsr64("cntfrq_el0") + 1;
  return __builtin_arm_rsr64("cntvct_el0") * cycles_per_tick;
#else
  return __builtin_readcyclecounter();
#endif
}

/// Leaves the core's resources to others for a moment.
inline void pause_briefly() {
#ifdef __aarch64__
  // `yield` does nothing on a core without threads.
  __builtin_arm_isb(15);
#else
  __builtin_ia32_pause();
#endif
}

}  // namespace spoke
