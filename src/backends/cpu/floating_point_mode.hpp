#pragma once

#include <fpu_control.h>
#include <xmmintrin.h>

namespace spoke::backend {

/// While one exists, its thread rounds to nearest, keeps subnormal numbers and traps nothing. Afterwards the
/// thread has its own mode again, and no new exception flag but "inexact".
class kernel_floating_point_mode {
public:
  kernel_floating_point_mode() {
    _FPU_GETCW(x87_);
    if ((sse_ & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK) _mm_setcsr(_MM_MASK_MASK);
    // The C library takes its rounding from the x87's mode, in printf for one.
    if (x87_ != _FPU_DEFAULT) set_x87(_FPU_DEFAULT);
  }
  kernel_floating_point_mode(const kernel_floating_point_mode&) = delete;
  kernel_floating_point_mode& operator=(const kernel_floating_point_mode&) = delete;
  ~kernel_floating_point_mode() {
    // Nearly every kernel raises "inexact", and to clear and raise it again stalls the processor twice.
    if (((_mm_getcsr() ^ sse_) & ~_MM_EXCEPT_INEXACT) != 0) _mm_setcsr(sse_);
    if (x87_ != _FPU_DEFAULT) set_x87(x87_);
  }

private:
  static void set_x87(fpu_control_t mode) { _FPU_SETCW(mode); }

  unsigned sse_ = _mm_getcsr();
  fpu_control_t x87_ = 0;
};

}  // namespace spoke::backend
