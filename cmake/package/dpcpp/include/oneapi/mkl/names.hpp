// oneMKL's SYCL interface is oneMath's, under another name. The headers here hide oneMath's deprecated ones.
#pragma once

#if !__has_include(<oneapi/math.hpp>)
#error Spoke passes oneMKL on to oneMath. Build oneMath, and add its folders to CPATH and LIBRARY_PATH.
#endif

namespace oneapi {
namespace math::blas {
// In oneMKL this layout needs no name.
namespace column_major {}
using namespace column_major;
}  // namespace math::blas
namespace mkl = math;
}  // namespace oneapi
