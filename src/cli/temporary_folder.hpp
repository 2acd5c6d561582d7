#pragma once

#include <filesystem>

namespace spoke::cli {

/// A private folder in TMPDIR, which goes with all that it holds.
class temporary_folder {
public:
  temporary_folder();
  temporary_folder(const temporary_folder&) = delete;
  temporary_folder& operator=(const temporary_folder&) = delete;
  ~temporary_folder();

  /// Absolute, since a child process may change its working folder.
  const std::filesystem::path& path() const { return path_; }

private:
  std::filesystem::path path_;
};

}  // namespace spoke::cli
