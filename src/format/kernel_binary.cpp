#include "format/kernel_binary.hpp"

#include "format/archive.hpp"

#include <locale>

namespace spoke::format {
namespace {

/// Removes a T, whose encoding has the size of T itself, from the end of `bytes`.
template <typename T>
T take_last(std::string_view& bytes) {
  if (bytes.size() < sizeof(T)) throw malformed("it ends early");
  const T value = decode<T>(bytes.substr(bytes.size() - sizeof(T)));
  bytes.remove_suffix(sizeof(T));
  return value;
}

}  // namespace

std::string ptx_entry_name(std::string_view kernel_name) {
  constexpr std::size_t longest_name = 120;
  std::string name = "spoke_";
  for (const char c : kernel_name.substr(0, longest_name)) {
    const bool is_plain = std::isalnum(c, std::locale::classic());
    if (is_plain || name.back() != '_') name += is_plain ? c : '_';
  }
  return name.substr(0, name.find_last_not_of('_') + 1);
}

std::uint32_t ptx_version_in(std::string_view code) {
  constexpr std::string_view directive = "\n.version ";
  const std::string number(code.substr(code.find(directive) + directive.size(), 4));
  return std::stoul(number) * 10 + std::stoul(number.substr(number.find('.') + 1));
}

std::string seal(const kernel_binary& binary) {
  const std::string body = binary.code + encode(binary.facts) + encode(std::uint64_t{binary.code.size()});
  return body + encode(digest::of(body));
}

sealed_parts open_seal(std::string_view bytes) {
  const auto checksum = take_last<digest>(bytes);
  if (checksum != digest::of(bytes)) throw malformed("its checksum is wrong");
  const auto code_size = take_last<std::uint64_t>(bytes);
  if (code_size > bytes.size()) throw malformed("it ends early");
  return {bytes.substr(0, code_size), bytes.substr(code_size)};
}

kernel_binary unseal(std::string_view bytes) {
  const auto [code, facts] = open_seal(bytes);
  return {std::string(code), decode<kernel_facts>(facts)};
}

}  // namespace spoke::format
