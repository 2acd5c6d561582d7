// Runs spoke++ as a user would, in a folder of the test's own.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace spoke::test {

inline std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

struct outcome {
  bool succeeded = false;
  /// Standard output and standard error together.
  std::string output;
};

/// Holds a copy of the files in inputs/.
class workspace {
public:
  workspace() {
    std::string pattern = testing::TempDir() + "spoke compiler XXXXXX";
    folder_ = mkdtemp(pattern.data());
    std::filesystem::copy(SPOKE_TEST_INPUTS, folder_);
  }
  workspace(const workspace&) = delete;
  workspace& operator=(const workspace&) = delete;
  ~workspace() { std::filesystem::remove_all(folder_); }

  outcome run(const std::string& command) const {
    const std::string script =
        "cd '" + folder_.string() + "' && PATH='" SPOKE_BIN_DIR "':$PATH && (" + command + ") > log 2>&1";
    const bool succeeded = std::system(script.c_str()) == 0;  // NOLINT(bugprone-command-processor)
    return {succeeded, read("log")};
  }

  /// Fails the test unless `command` succeeds and says nothing.
  void run_quietly(const std::string& command) const {
    const outcome result = run(command);
    EXPECT_TRUE(result.succeeded) << command;
    EXPECT_EQ(result.output, "") << command;
  }

  std::string read(const std::string& name) const { return read_file(folder_ / name); }

private:
  std::filesystem::path folder_;
};

}  // namespace spoke::test
