#pragma once

#include <fpu_control.h>
#ifndef __aarch64__
#include <xmmintrin.h>
#endif

namespace spoke::backend {

/// While one exists, its thread rounds to nearest, keeps subnormal numbers and traps nothing. Afterwards the
/// thread has its own mode again, and no new exception flag but "inexact".
class kernel_floating_point_mode {
public:
  kernel_floating_point_mode(const kernel_floating_point_mode&) = delete;
  kernel_floating_point_mode& operator=(const kernel_floating_point_mode&) = delete;
#ifdef __aarch64__
  kernel_floating_point_mode() {
    if (control_ != _FPU_DEFAULT) __builtin_arm_wsr64("fpcr", _FPU_DEFAULT);
  }
  ~kernel_floating_point_mode() {
    constexpr unsigned inexact = 1 << 4;
    if (((__builtin_arm_rsr64("fpsr") ^ flags_) & ~inexact) != 0) __builtin_arm_wsr64("fpsr", flags_);
    if (control_ != _FPU_DEFAULT) __builtin_arm_wsr64("fpcr", control_);
  }

private:
  const unsigned long control_ = __builtin_arm_rsr64("fpcr");
  const unsigned long flags_ = __builtin_arm_rsr64("fpsr");
#else
  kernel_floating_point_mode() {
    _FPU_GETCW(x87_);
    if ((sse_ & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK) _mm_setcsr(_MM_MASK_MASK);
    // The C library takes its rounding from the x87's mode, in printf for one.
    if (x87_ != _FPU_DEFAULT) set_x87(_FPU_DEFAULT);
  }
  ~kernel_floating_point_mode() {
    // Nearly every kernel raises "inexact", and to clear and raise it again stalls the processor twice.
    if (((_mm_getcsr() ^ sse_) & ~_MM_EXCEPT_INEXACT) != 0) _mm_setcsr(sse_);
    if (x87_ != _FPU_DEFAULT) set_x87(x87_);
  }

private:
  static void set_x87(fpu_control_t mode) { _FPU_SETCW(mode); }

  unsigned sse_ = _mm_getcsr();
  fpu_control_t x87_ = 0;
#endif
};

}  // namespace spoke::backend
