// The `spoke` command and the environment variables, tried on the examples.
#include "support/workspace.hpp"

#include <gmock/gmock.h>

namespace spoke::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class cli_test : public testing::Test {
protected:
  outcome run(const std::string& command) const {
    return here.run("export SPOKE_DEVICE=cpu SPOKE_CACHE_DIR=cache EXAMPLES='" SPOKE_EXAMPLES "'; " +
                    command);
  }

  void expect(const std::string& command, bool succeeds, const std::vector<std::string>& words) const {
    const outcome result = run(command);
    EXPECT_EQ(result.succeeded, succeeds) << command << '\n' << result.output;
    for (const std::string& word : words) EXPECT_THAT(result.output, HasSubstr(word)) << command;
  }
  void expect_success(const std::string& command, const std::vector<std::string>& words) const {
    expect(command, true, words);
  }
  void expect_failure(const std::string& command, const std::vector<std::string>& words) const {
    expect(command, false, words);
  }

  const workspace here;
};

TEST(readme, shows_the_example_that_the_tests_run) {
  EXPECT_THAT(read_file(SPOKE_SOURCE "/README.md"),
              HasSubstr("```cpp\n" + read_file(SPOKE_SOURCE "/examples/squares.cpp") + "```"));
}

TEST_F(cli_test, every_command_has_help_and_a_version) {
  for (const std::string name : {"", "devices", "inspect", "cache", "profile", "check", "selftest"}) {
    expect_success("spoke " + name + " --help", {"Usage"});
    expect_success("spoke " + name + " --version", {"spoke " SPOKE_VERSION});
  }
  expect_failure("spoke", {"devices"});
  expect_failure("spoke devises", {"devises", "--help"});
}

TEST_F(cli_test, output_that_cannot_be_written_is_a_failure) {
  expect_failure("(spoke devices >/dev/full)", {"cannot write the output"});
}

TEST_F(cli_test, two_dashes_precede_a_program_to_run_and_otherwise_only_end_the_options) {
  expect_failure("spoke profile ./app", {"spoke profile -- ./app"});
  expect_failure("spoke check ./app", {"spoke check -- ./app"});
  expect_success("cp \"$EXAMPLES/transpose\" ./-app && spoke inspect -- -app", {"lambda in main"});
}

TEST_F(cli_test, devices_gives_capabilities_and_why_a_backend_has_none) {
  expect_success("CUDA_VISIBLE_DEVICES= spoke devices",
                 {"cpu:0", "sub-group sizes", "seq_cst", "cuda  no device: ", "Programs run on cpu:0"});
}

TEST_F(cli_test, the_cpu_device_keeps_to_the_affinity_mask) {
  expect_success("taskset -c $(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status) spoke devices",
                 {"compute units    1 at"});
}

TEST_F(cli_test, a_bad_variable_is_named_with_the_values_that_would_do) {
  expect_failure("SPOKE_DEVICE=tpu \"$EXAMPLES/heat\"", {"SPOKE_DEVICE is \"tpu\"", "cpu:0"});
  expect_failure("SPOKE_DEVICE=cpu:1 spoke devices", {"last device is number 0"});
  expect_failure("SPOKE_SPECIALISE=often \"$EXAMPLES/heat\"", {"SPOKE_SPECIALISE", "adaptive eager off"});
  expect_failure("SPOKE_CACHE_LIMIT_MB=1G spoke cache", {"SPOKE_CACHE_LIMIT_MB", "a number from 1"});
  expect_failure("TMPDIR=absent spoke profile -- true", {"in absent", "set TMPDIR"});
}

TEST_F(cli_test, a_setting_may_have_any_case_spaces_around_it_and_any_word_for_yes_or_no) {
  expect_success(
      "SPOKE_DEVICE=' CPU : 0 ' SPOKE_CPU_VECTORS=SSE2 SPOKE_REPORT=True SPOKE_SPECIALISE=$(printf 'no\\r') "
      "SPOKE_CPU_THREADS='1 ' ONEAPI_DEVICE_SELECTOR='CPU:*; opencl:gpu' \"$EXAMPLES/transpose\"",
      {"vectorised 4 work-items wide"});
}

TEST_F(cli_test, a_variable_that_spoke_does_not_read_is_named_with_the_nearest_that_it_does) {
  expect_success(
      "SPOKE_SPECIALIZE=off spoke_device=cpu \"$EXAMPLES/transpose\"",
      {"SPOKE_SPECIALIZE, which Spoke does not read. Did you mean SPOKE_SPECIALISE?", "mean SPOKE_DEVICE?"});
  EXPECT_THAT(run("SPOKE_ROOT=/opt spoke devices").output, Not(HasSubstr("ignoring")));
}

TEST_F(cli_test, inspect_lists_kernels_and_says_why_a_file_has_none) {
  expect_success("spoke inspect \"$EXAMPLES/transpose\"", {"lambda in main", "transpose.cpp:", "nd_range"});
  expect_failure("spoke inspect /bin/sh", {"has no kernels"});
  expect_failure("spoke inspect absent", {"absent", "No such file"});
  expect_failure("echo text > notes && spoke inspect notes", {"not a program"});
  expect_failure("head -c 3000 \"$EXAMPLES/transpose\" > cut && spoke inspect cut",
                 {"cannot read cut", "cut off"});
}

TEST_F(cli_test, cache_counts_what_a_run_compiled_and_clears_only_that) {
  expect_success("SPOKE_LOOK_AHEAD=off \"$EXAMPLES/transpose\" && echo mine > cache/notes && spoke cache",
                 {"kernels          1\n"});
  expect_failure("spoke cache show --clear", {"excludes"});
  expect_success("spoke cache clear && spoke cache && cat cache/notes",
                 {"Removed 1", "kernels          0\n", "mine"});
}

TEST_F(cli_test, a_report_says_what_became_of_each_kernel) {
  expect_success("SPOKE_REPORT=1 \"$EXAMPLES/transpose\"", {"lambda in main", "vectorised"});
  EXPECT_THAT(run("\"$EXAMPLES/transpose\"").output, Not(HasSubstr("vectorised")));
}

}  // namespace
}  // namespace spoke::test
