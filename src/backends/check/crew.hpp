// Shares one command among the CPU device's threads.
//
// Each worker starts on its own slice of the chunks, which keeps a shadow in one core's cache from command to
// command, and then helps with the others from their ends, away from the pages that their owners hold. Only
// the first worker goes through all in order. So the earliest unfinished unit can always run, and a kernel
// may wait for an earlier group.
#pragma once

#include "backends/check/command_findings.hpp"
#include "backends/check/session.hpp"

#include <exception>
#include <memory>

namespace spoke::backend::check {

/// A unit is a work-group, or a piece of a copy or a fill.
struct work_split {
  std::uint64_t units;
  std::uint32_t items_per_unit = 1;
  /// The most threads that may take part.
  unsigned workers = 1;
  /// So many units run before the threads start.
  std::uint64_t lead = 0;
  /// The most chunks that are worth making.
  std::uint64_t chunks = UINT64_MAX;
};

class crew {
public:
  /// One thread's part in the command. It starts with a chunk to run.
  class alignas(128) worker {
  public:
    worker(crew& all, unsigned index, bool is_alone);

    /// Ends the chunk, and takes another if there is one.
    bool advance();

    /// Those that run at once have different ones, below page_holder::most.
    const unsigned index;
    /// Nobody else runs meanwhile, so it need not take pages.
    const bool is_alone;
    page_holder& pages;
    moment clock;
    worker_findings found;
    /// The chunk's units.
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

  private:
    friend crew;
    void begin_chunk(std::uint32_t chunk);

    crew& all_;
    std::uint32_t chunk_ = 0;
    std::exception_ptr failure_;
  };

  /// The session is locked.
  crew(session& state, const activity& running, const work_split& split);

  /// Calls `work` once for each worker that gets a chunk, reports the findings, and passes on an exception.
  /// Returns the cycles that the workers spent.
  std::uint64_t run(const std::function<void(worker&)>& work);

private:
  struct alignas(8) chunk_range {
    std::uint32_t begin;
    std::uint32_t end;
  };

  struct alignas(128) slice {
    std::atomic<chunk_range> unclaimed;
    std::unique_ptr<worker> owner;
    std::uint64_t cycles;
  };

  std::uint64_t start_of(std::uint32_t chunk) const;
  std::optional<std::uint32_t> claim(unsigned own_slice);
  void take_part(unsigned index);
  std::uint64_t employ(worker& one, std::uint32_t chunk);

  session& state_;
  const activity& running_;
  const work_split split_;
  /// Chunk 0 is the lead, and these follow it.
  const std::uint32_t shared_chunks_;
  command_findings found_;
  std::vector<slice> slices_;
  const std::function<void(worker&)>* work_ = nullptr;
};

}  // namespace spoke::backend::check
