#include "support/background.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <thread>

namespace spoke {
namespace {

std::atomic<bool> is_in_driver{false};

/// As a driver's compiler does, with a static object that it makes on first use.
void register_teardown() {
  std::atexit([] {
    if (is_in_driver) _exit(1);
  });
}

/// Returns while a background thread is in the driver.
void enter_driver(void (*first)()) {
  background::start(background::purpose::slow_optimisation, [first] {
    background::use_driver([first] {
      first();
      is_in_driver = true;
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      is_in_driver = false;
    });
  });
  while (!is_in_driver) std::this_thread::yield();
}

class background_threads : public testing::Test {
  // Another test may have started the threads, which a mere fork would lose.
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(background_threads, leave_a_driver_before_exit_destroys_what_they_made_in_it) {
  const auto program = [] {
    enter_driver(register_teardown);
    std::exit(0);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "");
}

TEST_F(background_threads, leave_a_driver_before_the_exit_of_any_thread_destroys_what_a_launch_made_in_it) {
  const auto program = [] {
    background::start(background::purpose::look_ahead, [] {});
    register_teardown();
    enter_driver([] {});
    std::thread([] { std::exit(0); }).join();
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace spoke
