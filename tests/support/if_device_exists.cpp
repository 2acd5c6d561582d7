// usage: if-device-exists COMMAND...
// Runs the command if the device that SPOKE_DEVICE names exists. Otherwise says why, and tells CTest to skip.
#include <sycl/device.hpp>
#include <sycl/exception.hpp>

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

int main(int /*argc*/, char** argv) {
  constexpr int skipped = 77;
  try {
    const sycl::device chosen;
  } catch (const sycl::exception& error) {
    // The CPU always exists, so its absence is a failure.
    const char* const wanted = std::getenv("SPOKE_DEVICE");
    const bool required = wanted && std::string_view(wanted) == "cpu";
    std::printf("%s: %s\n", required ? "Failed" : "Skipped", error.what());
    return required ? EXIT_FAILURE : skipped;
  }
  execv(argv[1], argv + 1);
  std::perror(argv[1]);
  return 1;
}
