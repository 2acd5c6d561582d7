// The fixture of tests that run on every device. SPOKE_DEVICE chooses it.
#pragma once

#include <sycl/sycl.hpp>

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

class device_test : public testing::Test {
protected:
  /// Zeroed shared memory that lasts until the test ends.
  template <typename T>
  T* shared(std::size_t count = 1) {
    return static_cast<T*>(shared_bytes(count * sizeof(T), alignof(T)));
  }

  /// Waits for the queue, then copies from memory that the host can read.
  template <typename T>
  std::vector<T> results(const T* values, std::size_t count) {
    q.wait_and_throw();
    return {values, values + count};
  }

  void TearDown() override;

  /// Out of order. An asynchronous error fails the test.
  sycl::queue q = make_queue();

private:
  static sycl::queue make_queue();
  void* shared_bytes(std::size_t bytes, std::size_t alignment);

  std::vector<void*> allocations_;
};

/// Succeeds if `action` throws a sycl::exception with this code and with all these words in its message.
testing::AssertionResult is_refused(const std::function<void()>& action, sycl::errc code,
                                    const std::vector<std::string>& words);
