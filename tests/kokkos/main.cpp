#include <kokkos/detail/initialize.hpp>

#include <gtest/gtest.h>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // An odd number leaves uneven shares, and allows teams of several threads on any machine.
  const Kokkos::ScopeGuard running(Kokkos::InitializationSettings().set_num_threads(3));
  return RUN_ALL_TESTS();
}
