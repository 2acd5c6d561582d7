#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace spoke::cli {

[[noreturn]] inline void fail_to_write(const std::filesystem::path& file) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
}

/// For before a run, which finding this out afterwards would waste. Does nothing if no file was asked for.
inline void require_writable(const std::filesystem::path& file) {
  if (!file.empty() && !std::ofstream(file, std::ios::app)) fail_to_write(file);
}

}  // namespace spoke::cli
