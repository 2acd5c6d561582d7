#include "runtime/device_choice.hpp"

#include <charconv>

namespace spoke {

std::optional<device_choice> parse_device_choice(std::string_view text) {
  const std::size_t colon = text.find(':');
  device_choice choice{text.substr(0, colon)};
  if (choice.backend.empty()) return std::nullopt;
  if (colon == std::string_view::npos) return choice;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, choice.ordinal);
  if (error != std::errc() || stop != end) return std::nullopt;
  return choice;
}

}  // namespace spoke
