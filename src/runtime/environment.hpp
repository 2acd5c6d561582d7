// Spoke's environment variables. An empty one counts as unset.
#pragma once

#include "runtime/error.hpp"

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace spoke::environment {

inline std::optional<std::string_view> text(const char* name) {
  const char* const value = std::getenv(name);
  if (!value || !*value) return std::nullopt;
  return value;
}

/// Unlike std::filesystem::temp_directory_path, it does not throw if the folder is missing, so that the
/// caller can name it.
inline std::string_view temporary_root() { return text("TMPDIR").value_or("/tmp"); }

/// Throws errc::invalid unless the value is a whole number from 1 to `most`.
inline std::optional<std::uint64_t> number(const char* name, std::uint64_t most) {
  const std::optional<std::string_view> value = text(name);
  if (!value) return std::nullopt;
  std::uint64_t parsed = 0;
  const auto [stop, error] = std::from_chars(value->begin(), value->end(), parsed);
  if (error != std::errc() || stop != value->end() || parsed < 1 || parsed > most) {
    fail(sycl::errc::invalid, name, " is \"", *value, "\". Unset it, or set it to a number from 1 to ", most,
         '.');
  }
  return parsed;
}

/// One of `choices`, the first if the variable is unset. Throws errc::invalid for any other value.
inline std::string_view choice(const char* name, std::initializer_list<std::string_view> choices) {
  const std::string_view value = text(name).value_or(*choices.begin());
  std::string valid;
  for (const std::string_view candidate : choices) {
    if (candidate == value) return candidate;
    valid.append(" ").append(candidate);
  }
  fail(sycl::errc::invalid, name, " is \"", value, "\". Unset it, or set it to one of:", valid);
}

}  // namespace spoke::environment
