#include "backends/check/release_log.hpp"

namespace spoke::backend::check {

bool knowledge::covers(const void* variable, release_number release) const {
  return release <= everything_until_ || std::ranges::any_of(entries_, [&](const auto& entry) {
           return entry.first == variable && release <= entry.second;
         });
}

void knowledge::add(const void* variable, release_number until) {
  for (auto& [known, latest] : entries_) {
    if (known != variable) continue;
    latest = std::max(latest, until);
    return;
  }
  if (entries_.size() == entries_.capacity()) {
    const auto oldest = std::min_element(entries_.begin(), entries_.end(),
                                         [](const auto& a, const auto& b) { return a.second < b.second; });
    everything_until_ = std::max(everything_until_, oldest->second);
    entries_.erase(oldest);
  }
  entries_.emplace_back(variable, until);
}

void knowledge::add(const knowledge& other) {
  everything_until_ = std::max(everything_until_, other.everything_until_);
  for (const auto& [variable, until] : other.entries_) add(variable, until);
}

void release_log::add(std::uint32_t group, release made, const knowledge& acquired) {
  const std::lock_guard lock(lock_);
  made.number = ++count_;
  by_group_[group].push_back(made);
  knowledge& brought = by_variable_[made.variable];
  brought.add(acquired);
  brought.add(made.variable, made.number);
}

}  // namespace spoke::backend::check
