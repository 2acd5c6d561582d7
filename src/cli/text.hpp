// Pieces of the text that the `spoke` command prints.
#pragma once

#include <cstdint>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <string_view>

namespace spoke::cli {

/// In the largest binary unit that leaves at least 1.
inline std::string spell_bytes(std::uint64_t bytes) {
  constexpr const char* units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes);
  const char* const* unit = units;
  while (amount >= 1024) {
    amount /= 1024;
    ++unit;
  }
  std::ostringstream text;
  text << std::setprecision(4) << amount << ' ' << *unit;
  return text.str();
}

/// What `spell` makes of each element, with spaces between.
template <typename Range, typename Spell>
std::string spell_each(const Range& elements, Spell spell) {
  std::ostringstream text;
  const char* separator = "";
  for (const auto& element : elements) {
    text << separator << spell(element);
    separator = " ";
  }
  return text.str();
}

/// One indented line of a listing, with the values of all such lines in a column.
template <typename... Parts>
void print_field(std::string_view title, const Parts&... parts) {
  ((std::cout << "  " << std::left << std::setw(17) << title) << ... << parts) << '\n';
}

}  // namespace spoke::cli
