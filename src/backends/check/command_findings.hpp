// Gathers what the threads of one command find, and reports it in the order in which one thread would have.
#pragma once

#include "backends/check/findings.hpp"

#include <atomic>
#include <functional>
#include <span>

namespace spoke::backend::check {

class worker_findings;

/// The text of a race with a read whose value may go unused, for either outcome.
struct doubtful_text {
  finding as_problem;
  finding as_note;
};

/// Any thread may call. A command's chunks are numbered in the order of their work-items.
class command_findings {
public:
  command_findings(findings& all, std::uint32_t chunks) : all_(all), is_finished_(chunks) {}

  /// It is reported as soon as all earlier chunks have finished, so that a kernel that then hangs has still
  /// been heard. The text is from the earliest chunk that has it.
  void add(std::uint32_t chunk, const finding_key& key, findings::treatment how,
           const std::function<finding()>& describe);
  void add_doubtful(std::uint32_t chunk, const finding_key& key,
                    const std::function<doubtful_text()>& describe);
  void finish_chunk(std::uint32_t chunk);

  /// Reports all the rest. Call it once with every worker, when none runs any more, or from a kernel that is
  /// ending the program with its own.
  void conclude(std::span<const worker_findings* const> workers);

private:
  struct waiting_finding {
    std::uint32_t chunk;
    std::uint64_t arrival;
    findings::treatment how;
    finding text;
  };

  struct doubtful_race {
    std::uint32_t chunk;
    doubtful_text text;
  };

  void report_what_is_due();
  void report_up_to(std::uint32_t chunk);
  void judge(const finding_key& key, const doubtful_text& text,
             std::span<const worker_findings* const> workers);

  findings& all_;
  /// By chunk.
  std::vector<std::atomic<bool>> is_finished_;
  /// Lets a chunk end without the mutex.
  std::atomic<bool> is_any_waiting_{false};

  std::mutex mutex_;
  std::uint32_t first_unfinished_ = 0;
  std::uint64_t arrivals_ = 0;
  std::map<finding_key, waiting_finding> waiting_;
  std::map<finding_key, doubtful_race> doubtful_;
};

/// One thread's part. It counts repeats by itself, so that a mistake in every work-item holds up nobody.
class worker_findings {
public:
  /// `doubtful_sites` is the number of the kernel's check_facts::doubtful_reads.
  worker_findings(command_findings& command, std::size_t doubtful_sites)
      : command_(command), doubtful_sites_(doubtful_sites) {}

  void begin_chunk(std::uint32_t chunk, std::uint32_t first_item, std::uint64_t items);

  template <typename Describe>
  void add(const finding_key& key, findings::treatment how, Describe describe) {
    if (counts_[key].is_first_in(chunk_)) command_.add(chunk_, key, how, std::cref(describe));
  }

  /// A read at one of the kernel's `doubtful_reads`, which `position` counts in.
  struct doubtful_read {
    std::uint32_t position;
    std::uint32_t item;
    friend auto operator<=>(const doubtful_read&, const doubtful_read&) = default;
  };
  /// The race is a problem only if the work-item uses the value. `describe` returns a doubtful_text.
  template <typename Describe>
  void add_doubtful(const finding_key& key, doubtful_read read, Describe describe) {
    doubts& known = doubts_[key];
    known.reads.insert(read);
    if (known.is_first_in(chunk_)) command_.add_doubtful(chunk_, key, std::cref(describe));
  }
  /// The work-item is in the current chunk.
  void note_use(doubtful_read read) {
    const std::size_t bit = bit_of(current_, read);
    std::uint64_t& word = uses_[bit / 64];
    // A loop uses one read again and again, and a store would make each round wait for the last.
    if ((word >> bit % 64 & 1) == 0) word |= std::uint64_t{1} << bit % 64;
  }

  /// For a kernel that is about to end the program.
  void conclude_early();

private:
  friend command_findings;

  struct repeats {
    std::uint64_t count = 0;
    std::uint32_t earliest_chunk = UINT32_MAX;

    /// Counts one more, and says whether the command may not have heard of one as early.
    bool is_first_in(std::uint32_t chunk) {
      ++count;
      if (chunk >= earliest_chunk) return false;
      earliest_chunk = chunk;
      return true;
    }
  };

  struct doubts : repeats {
    std::set<doubtful_read> reads;
  };

  struct chunk_uses {
    std::uint32_t first_item;
    std::uint64_t items;
    std::size_t first_bit;
  };

  std::size_t bit_of(const chunk_uses& chunk, doubtful_read read) const {
    return chunk.first_bit + std::size_t{read.item - chunk.first_item} * doubtful_sites_ + read.position;
  }
  /// False only if the work-item ran here, and did not use the value.
  bool may_have_used(doubtful_read read) const;

  command_findings& command_;
  const std::size_t doubtful_sites_;
  std::uint32_t chunk_ = 0;
  std::map<finding_key, repeats> counts_;
  std::map<finding_key, doubts> doubts_;
  std::vector<chunk_uses> chunks_;
  /// The last of those.
  chunk_uses current_{};
  /// A bit for each work-item and each doubtful read.
  std::vector<std::uint64_t> uses_;
};

}  // namespace spoke::backend::check
