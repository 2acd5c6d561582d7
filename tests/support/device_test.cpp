#include "support/device_test.hpp"

#include <cstring>
#include <iostream>

sycl::queue device_test::make_queue() {
  return sycl::queue([](const sycl::exception_list& errors) {
    for (const std::exception_ptr& error : errors) EXPECT_NO_THROW(std::rethrow_exception(error));
  });
}

void* device_test::shared_bytes(std::size_t bytes, std::size_t alignment) {
  if (bytes == 0) return nullptr;
  void* const memory = sycl::aligned_alloc_shared(alignment, bytes, q);
  if (!memory) throw std::bad_alloc();
  allocations_.push_back(memory);
  return std::memset(memory, 0, bytes);
}

void device_test::TearDown() {
  q.wait_and_throw();
  for (void* memory : allocations_) sycl::free(memory, q);
}

testing::AssertionResult is_refused(const std::function<void()>& action, sycl::errc code,
                                    const std::vector<std::string>& words) {
  try {
    action();
  } catch (const sycl::exception& error) {
    const std::string message = error.what();
    if (error.code() != code) {
      return testing::AssertionFailure() << "the code is '" << error.code().message() << "': " << message;
    }
    for (const std::string& word : words) {
      if (message.find(word) != std::string::npos) continue;
      return testing::AssertionFailure() << "the message lacks '" << word << "': " << message;
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
