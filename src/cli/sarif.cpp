#include "cli/sarif.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

namespace spoke::cli {
namespace {

using backend::check::tally_entry;
using json = nlohmann::ordered_json;
using standing = tally_entry::standing;

std::string uri_of(const std::filesystem::path& file) {
  const std::filesystem::path inside = file.lexically_relative(std::filesystem::current_path());
  const std::filesystem::path shown =
      inside.empty() || *inside.begin() == ".." ? file.lexically_normal() : inside;
  std::string uri = shown.is_absolute() ? "file://" : "";
  for (const unsigned char letter : shown.string()) {
    constexpr const char* digits = "0123456789ABCDEF";
    const bool is_plain =
        std::isalnum(letter) != 0 || std::string_view("/-._~").find(letter) != std::string::npos;
    uri += is_plain ? std::string(1, letter) : std::string{'%', digits[letter / 16], digits[letter % 16]};
  }
  return uri;
}

json result_of(const tally_entry& found) {
  std::string rule = found.kind;
  std::ranges::replace(rule, ' ', '-');
  std::string text = found.kind;
  for (const std::string& line : found.lines) text += '\n' + line;
  // SARIF reads braces as places for arguments, and square brackets as links.
  std::string message;
  for (const char letter : text)
    message += letter == '{' || letter == '}'   ? std::string(2, letter)
               : letter == '[' || letter == ']' ? std::string{'\\', letter}
                                                : std::string(1, letter);
  json result{{"ruleId", rule},
              {"level", found.what == standing::note ? "note" : "error"},
              {"message", {{"text", message}}}};
  for (const std::string& location : found.locations) {
    const std::size_t colon = location.rfind(':');
    if (colon == std::string::npos) continue;
    const json place{{"artifactLocation", {{"uri", uri_of(location.substr(0, colon))}}},
                     {"region", {{"startLine", std::max(std::stoi(location.substr(colon + 1)), 1)}}}};
    result[result.contains("locations") ? "relatedLocations" : "locations"].push_back(
        {{"physicalLocation", place}});
  }
  if (found.what == standing::suppressed) result["suppressions"].push_back({{"kind", "external"}});
  return result;
}

}  // namespace

std::string sarif_of(std::span<const tally_entry> tally) {
  json results = json::array();
  // Every rank of a job may find the same.
  std::set<std::pair<std::string, std::vector<std::string>>> seen;
  for (const tally_entry& found : tally) {
    if (found.what != standing::device_opened && seen.emplace(found.kind, found.locations).second)
      results.push_back(result_of(found));
  }
  const json run{{"tool", {{"driver", {{"name", "spoke check"}, {"version", SPOKE_VERSION}}}}},
                 {"results", results}};
  return json{{"version", "2.1.0"}, {"runs", json::array({run})}}.dump(2, ' ', false,
                                                                       json::error_handler_t::replace) +
         '\n';
}

}  // namespace spoke::cli
