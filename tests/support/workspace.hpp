// Runs commands as a user would, in a folder of the test's own and with Spoke's programs on PATH.
// So are the tests' own programs, whose folder is $TESTS.
#pragma once

#include <filesystem>
#include <string>

namespace spoke::test {

std::string read_file(const std::filesystem::path& path);

struct outcome {
  bool succeeded = false;
  /// As the shell reports it: 128 and up for a signal.
  int status = 0;
  /// Standard output and standard error together.
  std::string output;
};

class workspace {
public:
  /// The folder's name has spaces. It starts with a copy of the files in `inputs`, if that is given.
  explicit workspace(const std::filesystem::path& inputs = {});
  workspace(const workspace&) = delete;
  workspace& operator=(const workspace&) = delete;
  ~workspace();

  const std::filesystem::path& folder() const { return folder_; }

  outcome run(const std::string& command) const;
  /// Fails the test unless `command` succeeds and says nothing.
  void run_quietly(const std::string& command) const;

  std::string read(const std::string& name) const { return read_file(folder_ / name); }
  void write(const std::string& name, const std::string& contents) const;

private:
  std::filesystem::path folder_;
};

}  // namespace spoke::test
