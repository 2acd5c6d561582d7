#include "backends/check/command_findings.hpp"

#include "support/arithmetic.hpp"

#include <algorithm>

namespace spoke::backend::check {

void command_findings::add(std::uint32_t chunk, const finding_key& key, findings::treatment how,
                           const std::function<finding()>& describe) {
  const std::lock_guard lock(mutex_);
  const auto earlier = waiting_.find(key);
  if (earlier != waiting_.end() ? earlier->second.chunk <= chunk : all_.has(key)) return;
  waiting_.insert_or_assign(key, waiting_finding{chunk, arrivals_++, how, describe()});
  // This and `finish_chunk` each store and then load what the other stores, so one of them reports it.
  is_any_waiting_.store(true);
  report_what_is_due();
}

void command_findings::add_doubtful(std::uint32_t chunk, const finding_key& key,
                                    const std::function<doubtful_text()>& describe) {
  const std::lock_guard lock(mutex_);
  const auto earlier = doubtful_.find(key);
  if (earlier == doubtful_.end() || earlier->second.chunk > chunk)
    doubtful_.insert_or_assign(key, doubtful_race{chunk, describe()});
}

void command_findings::finish_chunk(std::uint32_t chunk) {
  is_finished_[chunk].store(true);
  if (!is_any_waiting_.load()) return;
  const std::lock_guard lock(mutex_);
  report_what_is_due();
}

void command_findings::report_what_is_due() {
  while (first_unfinished_ < is_finished_.size() && is_finished_[first_unfinished_].load())
    ++first_unfinished_;
  report_up_to(first_unfinished_);
}

void command_findings::report_up_to(std::uint32_t chunk) {
  while (!waiting_.empty()) {
    const auto first = std::ranges::min_element(
        waiting_, {}, [](const auto& each) { return std::pair(each.second.chunk, each.second.arrival); });
    if (first->second.chunk > chunk) return;
    all_.add(first->first, first->second.how, [&] { return std::move(first->second.text); }, 0);
    waiting_.erase(first);
  }
  is_any_waiting_.store(false);
}

void command_findings::judge(const finding_key& key, const doubtful_text& text,
                             std::span<const worker_findings* const> workers) {
  const auto was_used = [&](worker_findings::doubtful_read read) {
    return std::ranges::all_of(workers,
                               [&](const worker_findings* each) { return each->may_have_used(read); });
  };
  std::uint64_t count = 0;
  bool is_problem = false;
  for (const worker_findings* worker : workers) {
    const auto found = worker->doubts_.find(key);
    if (found == worker->doubts_.end()) continue;
    count += found->second.count;
    is_problem = is_problem || std::ranges::any_of(found->second.reads, was_used);
  }
  // With no count, it is from a thread that still runs, and may yet use the value.
  if (is_problem || count == 0)
    return all_.add(key, findings::treatment::race, [&] { return text.as_problem; }, count);
  finding_key harmless = key;
  harmless.kind = "racing read of a value that is never used";
  all_.add(harmless, findings::treatment::note, [&] { return text.as_note; });
}

void command_findings::conclude(std::span<const worker_findings* const> workers) {
  const std::lock_guard lock(mutex_);
  report_up_to(UINT32_MAX);
  for (const worker_findings* worker : workers) {
    for (const auto& [key, repeats] : worker->counts_) all_.count(key, repeats.count);
  }
  for (const auto& [key, race] : doubtful_) judge(key, race.text, workers);
  doubtful_.clear();
  all_.release_held();
}

void worker_findings::begin_chunk(std::uint32_t chunk, std::uint32_t first_item, std::uint64_t items) {
  chunk_ = chunk;
  if (doubtful_sites_ == 0) return;
  current_ = chunks_.emplace_back(first_item, items, uses_.size() * 64);
  uses_.resize(uses_.size() + divide_up(items * doubtful_sites_, 64));
}

bool worker_findings::may_have_used(doubtful_read read) const {
  const auto own = std::ranges::find_if(
      chunks_, [&](const chunk_uses& chunk) { return read.item - chunk.first_item < chunk.items; });
  if (own == chunks_.end()) return true;
  const std::size_t bit = bit_of(*own, read);
  return (uses_[bit / 64] >> bit % 64 & 1) != 0;
}

void worker_findings::conclude_early() {
  const worker_findings* const own = this;
  command_.conclude({&own, 1});
}

}  // namespace spoke::backend::check
