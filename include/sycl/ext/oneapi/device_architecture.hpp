// The host's part of sycl_ext_oneapi_device_architecture.
#pragma once

#include <spoke/api.hpp>
#include <spoke/device.hpp>

namespace sycl::ext::oneapi::experimental {

/// The value for an NVIDIA GPU is its compute capability times ten, also for one that has no name here.
enum class architecture : int {
  unknown = 0,
  x86_64 = 1,
  nvidia_gpu_sm_50 = 50,
  nvidia_gpu_sm_52 = 52,
  nvidia_gpu_sm_53 = 53,
  nvidia_gpu_sm_60 = 60,
  nvidia_gpu_sm_61 = 61,
  nvidia_gpu_sm_62 = 62,
  nvidia_gpu_sm_70 = 70,
  nvidia_gpu_sm_72 = 72,
  nvidia_gpu_sm_75 = 75,
  nvidia_gpu_sm_80 = 80,
  nvidia_gpu_sm_86 = 86,
  nvidia_gpu_sm_87 = 87,
  nvidia_gpu_sm_89 = 89,
  nvidia_gpu_sm_90 = 90,
  nvidia_gpu_sm_100 = 100,
  nvidia_gpu_sm_120 = 120,
};

namespace info::device {
struct architecture {
  using return_type = experimental::architecture;
  SPOKE_API static return_type query(const spoke::device& subject);
};
}  // namespace info::device

}  // namespace sycl::ext::oneapi::experimental
