#include "support/environment.hpp"

#include "format/typed_text.hpp"
#include "support/error.hpp"

#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace spoke::environment {
namespace {

constexpr std::string_view prefix = "SPOKE_";

constexpr std::string_view known_names[] = {
    "SPOKE_CACHE_DIR",      "SPOKE_CACHE_LIMIT_MB", "SPOKE_CHECK_SUPPRESS", "SPOKE_CHECK_TALLY",
    "SPOKE_CLANG",          "SPOKE_CODEGEN_PRINT",  "SPOKE_CODEGEN_TIME",   "SPOKE_CODEGEN_VERIFY",
    "SPOKE_CPU_BIND",       "SPOKE_CPU_EXECUTOR",   "SPOKE_CPU_THREADS",    "SPOKE_CPU_VECTORS",
    "SPOKE_CUDA_ASSEMBLER", "SPOKE_CUDA_COARSEN",   "SPOKE_DEVICE",         "SPOKE_FUSE",
    "SPOKE_LINK_TARGETS",   "SPOKE_LOOK_AHEAD",     "SPOKE_PROFILE_DIR",    "SPOKE_REPORT",
    "SPOKE_SPECIALISE",     "SPOKE_STACK_KB"};

/// Module files and CMake name a package's installation so.
constexpr std::string_view installation_names[] = {"SPOKE_DIR",    "SPOKE_HOME", "SPOKE_PATH",
                                                   "SPOKE_PREFIX", "SPOKE_ROOT", "SPOKE_VERSION"};

/// How many of the name's pairs of neighbouring letters the other has too.
int likeness(std::string_view name, std::string_view other) {
  int shared = 0;
  for (std::size_t at = prefix.size(); at + 1 < name.size(); ++at)
    shared += other.find(name.substr(at, 2), prefix.size()) != std::string_view::npos ? 1 : 0;
  return shared;
}

}  // namespace

std::optional<std::string_view> text(const char* name) {
  const char* const value = std::getenv(name);
  const std::string_view inside = format::trimmed(value ? value : "");
  return inside.empty() ? std::nullopt : std::optional(inside);
}

std::optional<std::string> words(const char* name) {
  const std::optional<std::string_view> value = text(name);
  return value ? std::optional(format::plain_words(*value)) : std::nullopt;
}

std::optional<std::uint64_t> number(const char* name, std::uint64_t most) {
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

std::string_view choice(const char* name, std::initializer_list<std::string_view> choices,
                        std::string_view yes) {
  const std::string value = words(name).value_or(std::string(*choices.begin()));
  const auto is_among = [&](std::initializer_list<std::string_view> some) {
    return std::ranges::find(some, value) != some.end();
  };
  if (!yes.empty() && is_among({"1", "true", "yes", "on"})) return yes;
  std::string valid;
  for (const std::string_view candidate : choices) {
    const bool means_no = candidate == "off" || candidate == "never";
    if (candidate == value || (means_no && is_among({"0", "false", "no", "off"}))) return candidate;
    valid.append(" ").append(candidate);
  }
  fail(sycl::errc::invalid, name, " is \"", *text(name), "\". Unset it, or set it to one of:", valid);
}

void warn_of_unknown_names() {
  for (char** entry = environ; entry && *entry; ++entry) {
    const std::string_view whole = *entry;
    const std::string_view name = whole.substr(0, whole.find('='));
    if (strncasecmp(*entry, "SPOKE_", prefix.size()) != 0 || std::ranges::count(known_names, name) != 0)
      continue;
    std::string upper(name);
    for (char& letter : upper) letter = std::toupper(static_cast<unsigned char>(letter));
    if (std::ranges::count(installation_names, upper) != 0) continue;
    const std::string_view nearest =
        std::ranges::max(known_names, {}, [&](std::string_view known) { return likeness(upper, known); });
    warn(concat("ignoring the variable ", name, ", which Spoke does not read. Did you mean ", nearest, '?'));
  }
}

}  // namespace spoke::environment
