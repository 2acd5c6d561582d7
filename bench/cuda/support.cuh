// The memory, the launch shapes and the timing that the CUDA twins use.
#pragma once

#include "../harness.hpp"

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace bench {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
  std::exit(2);
}

inline void wait() { check(cudaStreamSynchronize(nullptr)); }

/// Times `launch` with the wait for its work.
template <typename Launch>
double time_launch(Launch launch) {
  const double seconds = time_step([&] {
    launch();
    wait();
  });
  check(cudaGetLastError());
  return seconds;
}

inline constexpr unsigned block = 256;

inline unsigned blocks(std::size_t count, unsigned size = block) { return (count + size - 1) / size; }

/// Image kernels use these blocks.
inline constexpr dim3 patch(64, 4);

inline dim3 patches(std::size_t side, unsigned depth = 1) {
  return {blocks(side, patch.x), blocks(side, patch.y), depth};
}

__device__ inline int thread_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int thread_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

/// Device memory that lasts to the end of its scope.
template <typename T>
class gpu_array {
public:
  explicit gpu_array(std::size_t count) : bytes_(count * sizeof(T)) {
    check(cudaMalloc(&data_, bytes_));
    clear();
  }
  explicit gpu_array(const std::vector<T>& values) : gpu_array(values.size()) {
    check(cudaMemcpy(data_, values.data(), bytes_, cudaMemcpyHostToDevice));
  }
  gpu_array(const gpu_array&) = delete;
  gpu_array& operator=(const gpu_array&) = delete;
  ~gpu_array() { check(cudaFree(data_)); }

  operator T*() const { return data_; }

  void clear() const { check(cudaMemsetAsync(data_, 0, bytes_)); }

  std::vector<T> to_host() const {
    std::vector<T> values(bytes_ / sizeof(T));
    check(cudaMemcpy(values.data(), data_, bytes_, cudaMemcpyDeviceToHost));
    return values;
  }

private:
  std::size_t bytes_;
  T* data_ = nullptr;
};

}  // namespace bench
