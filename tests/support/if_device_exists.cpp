// usage: if-device-exists COMMAND...
// Runs the command if the device that SPOKE_DEVICE names exists. Otherwise says why, and tells CTest to skip.
#include <sycl/device.hpp>
#include <sycl/exception.hpp>

#include <unistd.h>

#include <cstdio>

int main(int /*argc*/, char** argv) {
  constexpr int skipped = 77;
  try {
    const sycl::device chosen;
  } catch (const sycl::exception& error) {
    std::printf("Skipped: %s\n", error.what());
    return skipped;
  }
  execv(argv[1], argv + 1);
  std::perror(argv[1]);
  return 1;
}
