// Has the default device's driver build every kernel of some programs, both as it would be compiled at run
// time and as `--spoke-targets=spirv` would leave it. No kernel runs.
#include "cli/sections.hpp"
#include "driver/targets/targets.hpp"
#include "format/link.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/devices/platform.hpp"
#include "support/codegen_process.hpp"

#include <sycl/exception.hpp>

#include <iostream>
#include <set>

namespace spoke {
namespace {

bool suits(const format::kernel_description& kernel, const device& target) {
  return std::ranges::all_of(kernel.needs.aspects, [&](sycl::aspect one) { return target.has(one); }) &&
         (kernel.required_sub_group_size == 0 ||
          std::ranges::count(target.sub_group_sizes(), kernel.required_sub_group_size) != 0);
}

std::vector<format::target> targets_for(const backend::device& driver) {
  for (const driver::device_kind& kind : driver::kinds_of("spirv")) {
    if (kind.default_width == driver.usual_sub_group_width() && driver.runs_code_for(kind.target))
      return {driver.target(), kind.target};
  }
  throw std::runtime_error("the device takes no ahead-of-time code");
}

/// Throws unless the kernel is built, or is one that Spoke refuses by name.
bool build(const format::linked_kernel& kernel, backend::device& driver) try {
  for (const format::target& target : targets_for(driver)) {
    format::variant promises;
    promises.small_range = true;
    driver.load(kernel.description, format::unseal(run_codegen(kernel.job_for(target, promises))));
  }
  return true;
} catch (const sycl::exception& error) {
  if (std::string_view(error.what()).find("spoke-codegen: in the kernel") == std::string_view::npos) throw;
  return false;
}

int build_all(std::span<char*> programs) {
  device& target = default_device();
  std::set<std::string> seen;
  int built = 0;
  int failed = 0;
  for (const char* program : programs) {
    const std::string images = cli::read_sections(program, format::image_section);
    const std::vector<format::image> units = format::decode_images(images);
    for (const format::image& unit : units) {
      for (const format::kernel_description& kernel : unit.kernels) try {
          const format::linked_kernel linked = format::link(kernel, unit, units);
          if (suits(linked.description, target) && seen.insert(kernel.symbol).second)
            built += build(linked, target.driver()) ? 1 : 0;
        } catch (const std::exception& error) {
          std::cout << error.what() << '\n' << std::flush;
          ++failed;
        }
    }
  }
  std::cout << built << " kernels were built, and " << failed << " were not\n";
  return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace spoke

int main(int count, char** arguments) { return spoke::build_all({arguments + 1, arguments + count}); }
