#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace spoke {

/// A value of SPOKE_DEVICE: `backend` or `backend:N`.
struct device_choice {
  std::string_view backend;
  std::uint32_t ordinal = 0;
};

/// Checks the form alone, not that there is such a backend.
std::optional<device_choice> parse_device_choice(std::string_view text);

}  // namespace spoke
