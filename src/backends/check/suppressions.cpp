#include "backends/check/suppressions.hpp"

#include "format/typed_text.hpp"
#include "support/error.hpp"

#include <fnmatch.h>

#include <cstring>
#include <fstream>

namespace spoke::backend::check {
namespace {

/// Only `*` is special, because kernels' names have brackets.
std::string pattern_of(std::string_view text) {
  std::string pattern;
  for (const char letter : text) pattern += letter == '*' ? "*" : std::string{'\\', letter};
  return pattern;
}

bool matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

}  // namespace

bool suppression::covers(const std::string& found_kind, std::span<const std::string> places) const {
  return matches(kind + '*', format::plain_words(found_kind)) &&
         std::ranges::any_of(places, [&](const std::string& found) {
           return matches(place, found) || matches("*/" + place, found) ||
                  matches(place + ":[0-9]*", found) || matches("*/" + place + ":[0-9]*", found);
         });
}

std::vector<suppression> read_suppressions(const std::string& path) {
  std::ifstream in(path);
  std::vector<suppression> all;
  std::string whole;
  for (std::uint32_t number = 1; std::getline(in, whole); ++number) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    const std::string_view line = format::trimmed(
        std::string_view(whole).substr(whole.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t colon = line.find(':');
    if (colon == 0 || colon >= line.size() - 1) {
      fail(sycl::errc::invalid, path, ':', number,
           ": a suppression is a kind of report, a colon, and a place or a kernel, as in `data race: "
           "solver.cpp:42`.");
    }
    all.emplace_back(number, pattern_of(format::plain_words(line.substr(0, colon))),
                     pattern_of(format::trimmed(line.substr(colon + 1))));
  }
  if (!in.eof())
    fail(sycl::errc::invalid, "Cannot read the suppressions in ", path, ": ", std::strerror(errno), '.');
  return all;
}

}  // namespace spoke::backend::check
