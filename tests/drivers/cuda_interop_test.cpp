// Spoke beside CUDA's runtime library.
#include "support/device_test.hpp"

#include <cuda_runtime_api.h>

namespace {

using testing::Each;

constexpr auto cuda = sycl::backend::ext_oneapi_cuda;
constexpr std::size_t count = 1 << 20;
using with_cuda = device_test;

TEST_F(with_cuda, native_devices_and_contexts_give_the_same_devices_back) {
  EXPECT_EQ(sycl::make_device<cuda>(sycl::get_native<cuda>(q.get_device())), q.get_device());
  EXPECT_EQ(sycl::make_context<cuda>(sycl::get_native<cuda>(q.get_context())).get_devices().at(0),
            q.get_device());
  EXPECT_TRUE(is_refused([] { sycl::make_device<cuda>(99); }, sycl::errc::invalid, {"cuda:0"}));
}

TEST_F(with_cuda, events_cross_in_both_directions) {
  cudaStream_t stream = nullptr;
  cudaEvent_t set = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  ASSERT_EQ(cudaEventCreate(&set), cudaSuccess);
  char* const bytes = shared<char>(count);

  const sycl::event filled = q.fill(bytes, char{1}, count);
  EXPECT_EQ(cudaStreamWaitEvent(stream, sycl::get_native<cuda>(filled), 0), cudaSuccess);
  cudaMemsetAsync(bytes, 2, count, stream);
  cudaEventRecord(set, stream);
  q.parallel_for(count, sycl::make_event<cuda>(set, q.get_context()), [=](sycl::id<1> i) { bytes[i] *= 3; });
  EXPECT_THAT(results(bytes, count), Each(6));
}

TEST_F(with_cuda, kernels_run_on_the_users_stream_and_memory) {
  cudaStream_t stream = nullptr;
  void* memory = nullptr;
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&memory, count), cudaSuccess);
  cudaMemsetAsync(memory, 5, count, stream);

  sycl::queue adopted = sycl::make_queue<cuda>(stream, q.get_context());
  EXPECT_EQ(sycl::get_native<cuda>(adopted), stream);
  const sycl::event ready =
      adopted.parallel_for(count, [=](sycl::id<1> i) { ++static_cast<char*>(memory)[i]; });
  {
    auto data =
        sycl::make_buffer<cuda, char>(reinterpret_cast<std::uintptr_t>(memory), q.get_context(), ready);
    adopted.submit([&](sycl::handler& group) {
      const sycl::accessor values(data, group);
      group.parallel_for(count, [=](sycl::id<1> i) { values[i] *= 2; });
    });
  }
  std::vector<char> values(count);
  cudaMemcpy(values.data(), memory, count, cudaMemcpyDeviceToHost);
  EXPECT_THAT(values, Each(12));
}

}  // namespace
