#include "cli/selftest.hpp"

#include "cli/child_process.hpp"
#include "cli/devices.hpp"
#include "cli/helper_program.hpp"
#include "cli/temporary_folder.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/devices/platform.hpp"
#include "support/cores.hpp"

#include <gnu/libc-version.h>
#include <sys/utsname.h>

#include <cstdlib>
#include <iostream>

namespace spoke::cli {
namespace {

/// Each makes a context on the device.
constexpr unsigned most_processes = 4;

bool passes(const char* heading, std::vector<std::string> command) {
  std::cout << heading << std::endl;  // NOLINT(performance-avoid-endl): the child writes next.
  command.front() = helper_program(command.front());
  return run_child(std::move(command)) == 0;
}

}  // namespace

int selftest(const selftest_options& options) {
  // What an earlier run compiled would prove nothing about this driver.
  const temporary_folder cache;
  setenv("SPOKE_CACHE_DIR", cache.path().c_str(), 1);
  const device& subject = default_device();
  // The programs have other kernels than this one, and might choose otherwise.
  setenv("SPOKE_DEVICE", subject.selector().c_str(), 1);

  utsname system{};
  uname(&system);
  std::cout << "Spoke " SPOKE_VERSION " on " << system.sysname << ' ' << system.release << ' '
            << system.machine << ", glibc " << gnu_get_libc_version() << "\n\n";
  describe_device(subject);

  const bool contracts_hold = passes("Contracts", {"spoke-contracts"});
  const bool kernels_match =
      passes("\nRandom kernels against the reference executor",
             {"spoke-random-kernels", "--brief", "--count=1000000",
              "--first=" + std::to_string(options.first_seed), "--seconds=" + std::to_string(options.seconds),
              "--jobs=" + std::to_string(std::min(own_cores().threads, most_processes))});
  if (contracts_hold && kernels_match) {
    std::cout << '\n' << subject.title() << " passed.\n";
    return EXIT_SUCCESS;
  }
  std::cout << '\n'
            << subject.title() << " FAILED. Do not trust its results. Paste all of this into a bug report.\n";
  return EXIT_FAILURE;
}

}  // namespace spoke::cli
