#include "runtime/devices/device_choice.hpp"

#include "format/typed_text.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <charconv>

namespace spoke {
namespace {

using sycl::info::device_type;

/// The variable is shared with DPC++, so it may name backends that Spoke lacks.
constexpr std::string_view selector_backends[] = {"*", "cpu", "cuda", "hip", "level_zero", "opencl"};

std::optional<std::uint32_t> parse_number(std::string_view text) {
  std::uint32_t number = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || stop != text.end()) return std::nullopt;
  return number;
}

std::optional<device_type> parse_type(std::string_view text) {
  if (text == "*") return device_type::all;
  if (text == "cpu") return device_type::cpu;
  if (text == "gpu") return device_type::gpu;
  if (text == "fpga" || text == "acc") return device_type::accelerator;
  return std::nullopt;
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream rest(text + separator);
  for (std::string part; std::getline(rest, part, separator);) parts.push_back(part);
  return parts;
}

[[noreturn]] void refuse_selector(std::string_view text, std::string_view part, const char* why) {
  fail(sycl::errc::invalid, "ONEAPI_DEVICE_SELECTOR is \"", text, "\", but \"", part, "\" ", why,
       ". Unset it, or write it like \"opencl:cpu;level_zero:0,1\".");
}

}  // namespace

std::optional<device_choice> parse_device_choice(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::optional<std::uint32_t> ordinal =
      colon == std::string_view::npos ? 0 : parse_number(text.substr(colon + 1));
  if (colon == 0 || text.empty() || !ordinal) return std::nullopt;
  return device_choice{text.substr(0, colon), *ordinal};
}

device_filter::device_filter(std::string_view text) {
  for (const std::string& written : split(format::plain_words(text), ';')) {
    if (written.empty()) continue;
    const bool discards = written.starts_with('!');
    const std::vector<std::string> sides = split(written.substr(discards), ':');
    if (sides.size() != 2) refuse_selector(text, written, "is not BACKEND:DEVICES");
    const std::string backend = sides[0] == "native_cpu" ? "cpu" : sides[0];
    if (std::ranges::count(selector_backends, backend) == 0) {
      refuse_selector(text, backend, "is none of *, cpu, cuda, level_zero and opencl");
    }
    for (const std::string& devices : split(sides[1], ',')) {
      const term parsed{discards, backend, parse_type(devices).value_or(device_type::all),
                        parse_number(devices)};
      if (devices.find('.') != std::string::npos)
        refuse_selector(text, devices, "names sub-devices, which Spoke lacks");
      if (!parsed.ordinal && !parse_type(devices))
        refuse_selector(text, devices, "is none of *, cpu, gpu, fpga and a number");
      terms_.push_back(parsed);
    }
  }
  if (std::ranges::all_of(terms_, &term::discards))
    terms_.push_back({false, "*", device_type::all, std::nullopt});
}

bool device_filter::admits(std::string_view backend, device_type type, std::uint32_t ordinal) const {
  bool accepted = false;
  for (const term& one : terms_) {
    if (!one.covers(backend) || one.ordinal.value_or(ordinal) != ordinal) continue;
    if (one.type != device_type::all && one.type != type) continue;
    if (one.discards) return false;
    accepted = true;
  }
  return accepted;
}

bool device_filter::may_admit(std::string_view backend, device_type type) const {
  bool accepted = false;
  for (const term& one : terms_) {
    if (!one.covers(backend)) continue;
    const bool has_every_one = one.type == device_type::all || one.type == type;
    if (one.discards && has_every_one && !one.ordinal) return false;
    accepted |= !one.discards && (has_every_one || type == device_type::all);
  }
  return accepted;
}

bool device_filter::asks_for(std::string_view backend) const {
  return std::ranges::any_of(terms_,
                             [&](const term& one) { return !one.discards && one.backend == backend; });
}

}  // namespace spoke
