#pragma once

#include <sycl/exception.hpp>

#include <exception>
#include <sstream>
#include <string>

namespace spoke {

template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return std::move(text).str();
}

/// A range or an id as the user writes it, with the slowest axis first.
template <typename ByAxis>
std::string spell_axes(const ByAxis& values, unsigned dimensions) {
  std::string text = "{";
  for (unsigned axis = dimensions; axis-- > 0;) text += concat(values[axis], axis > 0 ? ", " : "}");
  return text;
}

template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(sycl::errc code, const Parts&... parts) {
  throw sycl::exception(code, concat(parts...));
}

/// Writes one line to standard error, for what has no caller to throw to.
void warn(const std::string& message) noexcept;

/// The text of any exception.
std::string describe(const std::exception_ptr& error);

/// Runs a destructor's work, and reports a failure instead of throwing it.
template <typename Work>
void report_failure_of(const char* activity, Work&& work) noexcept {
  try {
    work();
  } catch (...) {
    warn(concat(activity, " failed: ", describe(std::current_exception())));
  }
}

}  // namespace spoke
