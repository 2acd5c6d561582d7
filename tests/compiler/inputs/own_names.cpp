// Names that a program may have taken before it includes anything.
#define Real double
using real = float;
struct computed;
extern int pi, sinpi, cospi, tanpi, acospi, asinpi, atanpi, atan2pi, rsqrt, powr, pown, rootn;

#include <Kokkos_Core.hpp>
#include <sycl/sycl.hpp>

Real blend(real x, int* quotient) {
  return sycl::remquo(x, x, quotient) + sycl::sinpi(x) + sycl::rsqrt(x) + sycl::pown(x, 2) + Kokkos::rsqrt(x);
}
