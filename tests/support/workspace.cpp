#include "support/workspace.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace spoke::test {

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

workspace::workspace(const std::filesystem::path& inputs) {
  std::string pattern = testing::TempDir() + "spoke test XXXXXX";
  folder_ = mkdtemp(pattern.data());
  if (!inputs.empty()) std::filesystem::copy(inputs, folder_, std::filesystem::copy_options::recursive);
}

workspace::~workspace() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

outcome workspace::run(const std::string& command) const {
  // Found at run time, so that the tests can be copied to another machine.
  const std::string tests = std::filesystem::canonical("/proc/self/exe").parent_path();
  const std::string variables = "export TESTS='" + tests + "' && PATH=$TESTS/../bin:$TESTS:$PATH";
  const std::string script =
      "cd '" + folder_.string() + "' && " + variables + " && (" + command + "\n) > .log 2>&1; exit";
  const int status = WEXITSTATUS(std::system(script.c_str()));  // NOLINT(bugprone-command-processor)
  return {status == 0, status, read(".log")};
}

void workspace::run_quietly(const std::string& command) const {
  const outcome result = run(command);
  EXPECT_TRUE(result.succeeded) << command;
  EXPECT_EQ(result.output, "") << command;
}

void workspace::write(const std::string& name, const std::string& contents) const {
  std::ofstream(folder_ / name, std::ios::binary) << contents;
}

}  // namespace spoke::test
