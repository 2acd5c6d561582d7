// Shared by library.cpp and program.cpp.
#pragma once

#include <sycl/sycl.hpp>

inline constexpr sycl::specialization_id<int> factor(1);
extern sycl::ext::oneapi::experimental::device_global<int> calls;

/// Multiplies by `factor`, and counts its calls.
SYCL_EXTERNAL int scaled(int x, sycl::kernel_handler constants);

/// Both files hold this kernel.
inline void increment(sycl::queue& q, int* value) {
  q.single_task<class incrementer>([=] { *value += 1; }).wait();
}

void run_library_kernels(sycl::queue& q, int* values);
