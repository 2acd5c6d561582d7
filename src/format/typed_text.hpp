// Settings as people type them.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace spoke::format {

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

/// In lower case, and with no spaces anywhere.
inline std::string plain_words(std::string_view text) {
  std::string plain;
  for (const unsigned char letter : text) {
    if (std::isspace(letter) == 0)
      plain += static_cast<char>(letter >= 'A' && letter <= 'Z' ? letter | 32 : letter);
  }
  return plain;
}

}  // namespace spoke::format
