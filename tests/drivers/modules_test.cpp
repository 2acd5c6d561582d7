// Runs after the device tests, on what they left in the kernel cache.
#include "format/archive.hpp"
#include "format/job.hpp"
#include "support/workspace.hpp"

#include <gtest/gtest.h>

namespace {

TEST(modules, that_the_tests_made_pass_spirv_val) {
  const spoke::test::workspace here;
  int modules = 0;
  std::error_code no_cache;
  for (const auto& entry : std::filesystem::directory_iterator(std::getenv("SPOKE_CACHE_DIR"), no_cache)) {
    const std::string sealed = spoke::test::read_file(entry);
    if (entry.path().extension() != ".kernel" || !sealed.starts_with("\x03\x02\x23\x07")) continue;
    SCOPED_TRACE(entry.path());
    try {
      here.write("module.spv", spoke::format::unseal(sealed).code);
    } catch (const spoke::format::malformed&) {
      // An older build wrote it.
      continue;
    }
    here.run_quietly("spirv-val module.spv");
    ++modules;
  }
  if (modules == 0) GTEST_SKIP() << "No test has run on an OpenCL or Level Zero device.";
}

}  // namespace
