#pragma once

#include "format/profile_log.hpp"
#include "support/file.hpp"

#include <deque>
#include <span>
#include <string>
#include <unordered_map>

namespace spoke::tools::log {

/// Appends to a new log, from one thread at a time. Failures throw std::system_error, and leave a log that
/// can be read as far as it got.
class writer {
public:
  explicit writer(const std::string& folder);

  /// The record stays where it is until the process ends.
  record& append(const record& next);
  /// Defines the name if it is new.
  std::uint32_t index_of(std::string_view name);

private:
  record& next_slot();
  void append_bytes(std::span<const std::byte> bytes);

  const file file_;
  off_t file_bytes_ = 0;
  std::span<record> free_slots_;
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, std::uint32_t> indices_;
};

}  // namespace spoke::tools::log
