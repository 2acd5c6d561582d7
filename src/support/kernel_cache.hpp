// Compiled kernels on disk, a sealed binary a file. Losing or damaging any of it costs only time.
#pragma once

#include "format/job.hpp"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace spoke {

/// A checked binary and a file that holds it for as long as this exists.
class cached_binary {
public:
  cached_binary(format::kernel_binary contents, std::filesystem::path file, bool temporary)
      : binary(std::move(contents)), file_(std::move(file)), temporary_(temporary) {}
  cached_binary(cached_binary&& other) noexcept
      : binary(std::move(other.binary)),
        file_(std::move(other.file_)),
        temporary_(std::exchange(other.temporary_, false)) {}
  ~cached_binary();

  /// Throws errc::build if it cannot be written.
  static cached_binary in_temporary_file(const format::kernel_binary& binary);

  const std::filesystem::path& file() const { return file_; }

  format::kernel_binary binary;

private:
  std::filesystem::path file_;
  bool temporary_;
};

/// Any number of threads and processes may share one folder.
class kernel_cache {
public:
  /// Creates the folder. One that cannot be created, or that others could write to, is left unused with a
  /// warning: its files would be run as code.
  kernel_cache(std::filesystem::path folder, std::uint64_t limit_bytes);

  /// The one that the environment chooses.
  static const kernel_cache& of_process();

  std::optional<cached_binary> find(const format::digest& key) const;

  /// `compile` returns a sealed binary. Of the callers that miss on one key at once, only one calls it.
  cached_binary find_or_add(const format::digest& key, const std::function<std::string()>& compile) const;

  // A second copy of a kernel is kept under a digest of its code, where a later build of the program finds
  // it.
  std::optional<format::kernel_binary> find_by_content(const format::digest& content) const;
  void add_by_content(const format::digest& content, const std::string& sealed) const;

  /// The same as `find_or_add` for what a vendor's tool makes of a kernel, which needs no file of its own.
  std::string keep(const format::digest& key, const std::function<std::string()>& make) const;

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
  void make_room_for(std::uint64_t bytes) const;
  cached_binary add(const format::digest& key, const std::string& sealed) const;

  std::filesystem::path folder_;
  std::uint64_t limit_bytes_;
};

}  // namespace spoke
