#include "backends/check/findings.hpp"

#include "backends/check/tally.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"

#include <cstdio>
#include <utility>

namespace spoke::backend::check {
namespace {

void say(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

findings::findings() {
  if (const auto path = environment::text(suppressions_variable))
    suppressions_ = read_suppressions(std::string(*path));
  add_to_tally({});
}

findings::entry& findings::enter(std::string_view kind, treatment how, finding text) {
  const auto [position, is_new] = by_location_.try_emplace({kind, text.locations});
  entry& found = position->second;
  if (!is_new) return found;
  if (how == treatment::race) raced_locations_.insert(text.locations.begin(), text.locations.end());
  found = {kind, std::move(text), how == treatment::note};
  if (how == treatment::held) {
    held_.push_back(&found);
  } else {
    print(found);
  }
  return found;
}

bool findings::has(const finding_key& key) {
  const std::lock_guard lock(mutex_);
  return by_key_.contains(key);
}

void findings::count(const finding_key& key, std::uint64_t times) {
  const std::lock_guard lock(mutex_);
  by_key_.at(key)->count += times;
}

void findings::release_held() {
  const std::lock_guard lock(mutex_);
  for (const entry* found : std::exchange(held_, {})) {
    if (!raced_locations_.contains(*found->text.locations.begin())) print(*found);
  }
}

void findings::print(const entry& found) {
  using standing = tally_entry::standing;
  tally_entry told{found.is_note ? standing::note : standing::problem,
                   std::string(found.kind),
                   {found.text.locations.begin(), found.text.locations.end()},
                   found.text.lines};
  for (const suppression& rule : suppressions_) {
    if (!rule.covers(told.kind, told.locations) && !rule.covers(told.kind, found.text.kernels)) continue;
    told.what = standing::suppressed;
    told.suppression = rule.line;
    return add_to_tally(told);
  }
  std::string text = concat("spoke check: ", found.is_note ? "note: " : "", found.kind, '\n');
  for (const std::string& line : found.text.lines) text += concat("  ", line, '\n');
  say(text);
  if (!found.is_note) printed_.push_back(&found);
  add_to_tally(told);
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
