#include "backends/check/crew.hpp"

#include "support/spinning.hpp"

namespace spoke::backend::check {
namespace {

constexpr std::uint64_t most_chunks_in_slice = 32;

/// With one worker, the lead is all.
work_split fit_to(unsigned threads, work_split split) {
  split.workers = std::min<std::uint64_t>({split.workers, threads, split.units - split.lead, split.chunks});
  if (split.workers <= 1) return {split.units, split.items_per_unit, 0, split.units, 0};
  split.chunks = std::min({split.chunks, split.units - split.lead, split.workers * most_chunks_in_slice});
  return split;
}

}  // namespace

crew::worker::worker(crew& all, unsigned index, bool is_alone)
    : index(index),
      is_alone(is_alone),
      pages(page_holder::numbered(index)),
      clock(all.running_.start),
      found(all.found_,
            all.running_.code != nullptr ? all.running_.code->facts.check.doubtful_reads.size() : 0),
      all_(all) {}

void crew::worker::begin_chunk(std::uint32_t chunk) {
  chunk_ = chunk;
  begin = all_.start_of(chunk);
  end = all_.start_of(chunk + 1);
  found.begin_chunk(chunk, begin * all_.split_.items_per_unit, (end - begin) * all_.split_.items_per_unit);
}

bool crew::worker::advance() {
  pages.let_go();
  all_.found_.finish_chunk(chunk_);
  const std::optional<std::uint32_t> next = is_alone ? std::nullopt : all_.claim(index);
  if (next) begin_chunk(*next);
  return next.has_value();
}

crew::crew(session& state, const activity& running, const work_split& split)
    : state_(state),
      running_(running),
      split_(fit_to(state.threads, split)),
      shared_chunks_(split_.chunks),
      found_(state.found, shared_chunks_ + 1),
      slices_(split_.workers) {
  const auto first_of = [&](std::size_t index) -> std::uint32_t {
    return 1 + shared_chunks_ * index / slices_.size();
  };
  for (std::size_t index = 0; index < slices_.size(); ++index)
    slices_[index].unclaimed.store({first_of(index), first_of(index + 1)}, std::memory_order_relaxed);
}

std::uint64_t crew::start_of(std::uint32_t chunk) const {
  if (chunk <= 1) return chunk * split_.lead;
  const std::uint64_t rest = split_.units - split_.lead;
  return split_.lead + rest / shared_chunks_ * (chunk - 1) +
         rest % shared_chunks_ * (chunk - 1) / shared_chunks_;
}

std::optional<std::uint32_t> crew::claim(unsigned own_slice) {
  for (std::size_t step = 0; step < slices_.size(); ++step) {
    std::atomic<chunk_range>& unclaimed = slices_[(own_slice + step) % slices_.size()].unclaimed;
    const bool from_front = step == 0 || own_slice == 0;
    for (chunk_range left = unclaimed.load(std::memory_order_relaxed); left.begin < left.end;) {
      const chunk_range rest{left.begin + from_front, left.end - !from_front};
      if (unclaimed.compare_exchange_weak(left, rest, std::memory_order_relaxed))
        return from_front ? left.begin : rest.end;
    }
  }
  return std::nullopt;
}

std::uint64_t crew::employ(worker& one, std::uint32_t chunk) {
  const std::uint64_t start = cycles_now();
  try {
    one.begin_chunk(chunk);
    (*work_)(one);
  } catch (...) {
    one.failure_ = std::current_exception();
    one.pages.let_go();
  }
  return cycles_now() - start;
}

void crew::take_part(unsigned index) {
  const std::optional<std::uint32_t> chunk = claim(index);
  if (!chunk) return;
  slice& own = slices_[index];
  own.owner = std::make_unique<worker>(*this, index, false);
  own.cycles = employ(*own.owner, *chunk);
}

std::uint64_t crew::run(const std::function<void(worker&)>& work) {
  work_ = &work;
  worker leader(*this, 0, true);
  std::uint64_t cycles = 0;
  if (split_.lead != 0) {
    cycles = employ(leader, 0);
  } else {
    found_.finish_chunk(0);
  }
  if (!slices_.empty() && !leader.failure_) {
    const auto take_parts = [](const std::byte* arguments, std::uint64_t begin, std::uint64_t end) {
      for (; begin < end; ++begin) (*reinterpret_cast<crew* const*>(arguments))->take_part(begin);
    };
    crew* const self = this;
    state_.pool.finish(
        state_.pool.submit({take_parts, slices_.size()}, std::as_bytes(std::span(&self, 1)), {}));
  }

  std::vector<const worker_findings*> findings;
  std::exception_ptr failure;
  const auto collect = [&](const worker& done) {
    findings.push_back(&done.found);
    state_.clock = std::max(state_.clock, done.clock);
    if (!failure) failure = done.failure_;
  };
  collect(leader);
  for (const slice& each : slices_) {
    if (each.owner) collect(*each.owner);
    cycles += each.cycles;
  }
  found_.conclude(findings);
  if (failure) std::rethrow_exception(failure);
  return cycles;
}

}  // namespace spoke::backend::check
