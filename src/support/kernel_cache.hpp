// Compiled kernels on disk, a sealed binary a file. Losing or damaging any of it costs only time.
#pragma once

#include "format/job.hpp"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace spoke {

/// Any number of threads and processes may share one folder.
class kernel_cache {
public:
  /// Creates the folder. One that cannot be created, or that others could write to, is left unused with a
  /// warning: its files would be run as code.
  kernel_cache(std::filesystem::path folder, std::uint64_t limit_bytes);

  /// The one that the environment chooses.
  static const kernel_cache& of_process();

  std::optional<format::kernel_binary> find(const format::digest& key) const;

  /// `compile` returns a sealed binary. Of the callers that miss on one key at once, one calls it and the
  /// others wait.
  format::kernel_binary find_or_add(const format::digest& key,
                                    const std::function<std::string()>& compile) const;

  // A second copy of a kernel is kept under a digest of its code, where a later build of the program finds
  // it.
  std::optional<format::kernel_binary> find_by_content(const format::digest& content) const;
  void add_by_content(const format::digest& content, const std::string& sealed) const;

  /// The same as `find_or_add` for what a vendor's tool makes of a kernel.
  std::string keep(const format::digest& key, const std::function<std::string()>& make) const;
  std::optional<std::string> find_kept(const format::digest& key) const;
  void replace_kept(const format::digest& key, const std::string& bytes) const;

  struct usage {
    std::uint64_t kernels = 0;
    std::uint64_t bytes = 0;
  };
  usage measure() const;
  /// Removes the least recently used entries until at most `bytes` remain.
  void shrink_to(std::uint64_t bytes) const;

  /// Empty if the cache is unused.
  const std::filesystem::path& folder() const { return folder_; }
  std::uint64_t limit_bytes() const { return limit_bytes_; }

private:
  std::filesystem::path path_of(const format::digest& key) const;
  format::kernel_binary read_or_make(const format::digest& key, const std::filesystem::path& path,
                                     const std::function<std::string()>& make) const;
  void add(const std::filesystem::path& path, const std::string& sealed) const;

  std::filesystem::path folder_;
  std::uint64_t limit_bytes_;
};

}  // namespace spoke
