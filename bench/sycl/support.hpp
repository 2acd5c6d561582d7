// The queue and the memory that the SYCL workloads use.
#pragma once

#include <sycl/sycl.hpp>

#include <vector>

namespace bench {

/// In order, on the default device.
sycl::queue& queue();

/// Submits one command group and waits for it.
template <typename CommandGroup>
void run_group(CommandGroup group) {
  queue().submit(group).wait();
}

/// Device USM that lasts to the end of its scope.
template <typename T>
class device_array {
public:
  explicit device_array(std::size_t count) : count_(count), data_(sycl::malloc_device<T>(count, queue())) {
    queue().memset(data_, 0, count * sizeof(T)).wait();
  }
  explicit device_array(const std::vector<T>& values) : device_array(values.size()) {
    queue().memcpy(data_, values.data(), count_ * sizeof(T)).wait();
  }
  device_array(const device_array&) = delete;
  device_array& operator=(const device_array&) = delete;
  ~device_array() { sycl::free(data_, queue()); }

  T* get() const { return data_; }

  std::vector<T> to_host() const {
    std::vector<T> values(count_);
    queue().memcpy(values.data(), data_, count_ * sizeof(T)).wait();
    return values;
  }

private:
  std::size_t count_;
  T* data_;
};

template <typename T, int D>
std::vector<T> to_host(sycl::buffer<T, D>& buffer) {
  const sycl::host_accessor values(buffer, sycl::read_only);
  return {values.begin(), values.end()};
}

}  // namespace bench
