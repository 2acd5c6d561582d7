#include "backends/check/findings.hpp"

#include "support/environment.hpp"
#include "support/error.hpp"

#include <cstdio>
#include <fstream>
#include <utility>

namespace spoke::backend::check {
namespace {

void tally(char mark) {
  if (const auto file = environment::text(tally_variable))
    std::ofstream(std::string(*file), std::ios::app) << mark;
}

void say(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

findings::findings() { tally(opened_mark); }

findings::entry& findings::enter(std::string_view kind, treatment how, finding text) {
  const auto [position, is_new] = by_location_.try_emplace({kind, text.locations});
  entry& found = position->second;
  if (!is_new) return found;
  if (how == treatment::race) raced_locations_.insert(text.locations.begin(), text.locations.end());
  found = {kind, std::move(text)};
  if (how == treatment::held) {
    held_.push_back(&found);
  } else {
    print(found);
  }
  return found;
}

void findings::release_held() {
  const std::lock_guard lock(mutex_);
  for (const entry* found : std::exchange(held_, {})) {
    if (!raced_locations_.contains(*found->text.locations.begin())) print(*found);
  }
}

void findings::print(const entry& found) {
  std::string text = concat("spoke check: ", found.kind, '\n');
  for (const std::string& line : found.text.lines) text += concat("  ", line, '\n');
  say(text);
  printed_.push_back(&found);
  tally(finding_mark);
}

bool findings::summarise() {
  const std::lock_guard lock(mutex_);
  if (printed_.empty()) return false;
  std::string text =
      concat("spoke check: found ", printed_.size(), printed_.size() == 1 ? " problem\n" : " problems\n");
  for (const entry* found : printed_) {
    text += concat("  ", found->kind);
    for (const char* separator = " at "; const std::string& location : found->text.locations) {
      if (!location.empty()) text += concat(std::exchange(separator, " and "), location);
    }
    text += found->count == 1 ? ", once\n" : concat(", ", found->count, " times\n");
  }
  say(text);
  return true;
}

}  // namespace spoke::backend::check
