#include "cli/limits.hpp"

#include "cli/child_process.hpp"
#include "cli/helper_program.hpp"
#include "cli/temporary_folder.hpp"
#include "support/error.hpp"

#include <sys/utsname.h>

#include <cstdlib>
#include <fstream>
#include <set>

namespace spoke::cli {
namespace {

using namespace tools::report;

std::optional<limits> measure(const std::string& device) {
  const temporary_folder scratch;
  const std::filesystem::path result = scratch.path() / "limits";
  unsetenv(tools::log::folder_variable);
  unsetenv("KOKKOS_TOOLS_LIBS");
  setenv("SPOKE_DEVICE", device.c_str(), 1);
  run_child({helper_program("spoke-limits"), result});
  limits most;
  if (std::ifstream(result) >> most.bytes >> most.singles >> most.doubles) return most;
  warn("the report goes without the limits of a device that could not be measured.");
  return std::nullopt;
}

}  // namespace

std::vector<overview> sum_up(std::span<const process_profile> processes, bool with_limits) {
  utsname machine{};
  uname(&machine);
  std::map<std::string, std::optional<limits>> measured;
  bool ran_elsewhere = false;
  std::vector<overview> sums;
  for (const process_profile& process : processes) {
    std::set<std::string> devices;
    ran_elsewhere |= process.host != machine.nodename;
    for (const activity& one : process.activities) {
      if (with_limits && one.estimated && process.host == machine.nodename)
        devices.insert(process.device_of(one.id));
    }
    limits_by_device own;
    for (const std::string& device : devices) {
      if (!measured.contains(device)) measured[device] = measure(device);
      if (measured[device]) own[device] = *measured[device];
    }
    sums.emplace_back(process, std::move(own));
  }
  if (with_limits && ran_elsewhere)
    warn(
        "a device's limits are measured only for processes that ran on this machine. For the others, load "
        "the logs there.");
  return sums;
}

}  // namespace spoke::cli
