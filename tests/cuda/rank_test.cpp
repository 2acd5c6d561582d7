// The second rank of a job, on a fake driver with two GPUs.
#include "cuda/fake_driver.hpp"

#include <sycl/sycl.hpp>

#include <gmock/gmock.h>

extern "C" int cuCtxGetCurrent(void** context);

namespace {

int number_of(const sycl::device& gpu) { return sycl::get_native<sycl::backend::ext_oneapi_cuda>(gpu); }

TEST(rank, sees_the_gpus_in_the_drivers_order_and_prefers_its_own) {
  const std::vector<sycl::device> gpus = sycl::device::get_devices(sycl::info::device_type::gpu);
  EXPECT_EQ(number_of(gpus.at(0)), 0);
  EXPECT_EQ(number_of(gpus.at(1)), 1);
  EXPECT_EQ(number_of(sycl::device()), 1);
  EXPECT_EQ(number_of(sycl::device([](const sycl::device& any) { return any.is_gpu() ? 1 : -1; })), 1);
}

TEST(rank, takes_host_memory_through_a_gpu_that_it_uses_and_keeps_its_current_context) {
  const sycl::context both = sycl::device().get_platform().khr_get_default_context();
  void* const before_any_queue = sycl::malloc_host(64, both);
  const sycl::queue own;
  sycl::free(sycl::malloc_host(64, both), both);
  EXPECT_EQ(fake_cuda::driver()->calls["cuDevicePrimaryCtxRetain"], 1);

  const sycl::queue other(both, both.get_devices().front());
  void* before = nullptr;
  cuCtxGetCurrent(&before);
  sycl::free(before_any_queue, both);
  void* after = nullptr;
  cuCtxGetCurrent(&after);
  EXPECT_EQ(after, before);
}

}  // namespace
