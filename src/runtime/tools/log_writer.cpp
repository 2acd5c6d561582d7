#include "runtime/tools/log_writer.hpp"

#include "support/clock.hpp"
#include "support/job_rank.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace spoke::tools::log {
namespace {

/// A whole number of pages.
constexpr std::size_t records_per_chunk = 16384;

int create_in(const std::string& folder) {
  std::string name = (folder + "/XXXXXX").append(suffix);
  return mkostemps(name.data(), suffix.size(), O_CLOEXEC);
}

header describe_process() {
  header self;
  self.process = getpid();
  if (const auto place = find_job_rank()) self.rank = place->rank;
  self.clock_offset =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count() - now_ns();
  gethostname(self.host.data(), self.host.size() - 1);
  std::string_view(program_invocation_short_name).copy(self.program.data(), self.program.size() - 1);
  return self;
}

}  // namespace

writer::writer(const std::string& folder) : file_(create_in(folder)) {
  const header self = describe_process();
  append_bytes(std::as_bytes(std::span(&self, 1)));
}

record& writer::next_slot() {
  if (free_slots_.empty()) {
    constexpr std::size_t bytes = records_per_chunk * sizeof(record);
    // Reserving the blocks turns a full disk into an error here, and not a SIGBUS later.
    // One record more stays zero, so that a log that lacks its end has been cut short.
    if (const int error = posix_fallocate(file_.descriptor(), file_bytes_, bytes + sizeof(record))) {
      throw std::system_error(error, std::generic_category());
    }
    void* const chunk =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_.descriptor(), file_bytes_);
    if (chunk == MAP_FAILED) throw std::system_error(errno, std::generic_category());
    file_bytes_ += bytes;
    free_slots_ = {static_cast<record*>(chunk), records_per_chunk};
  }
  record& slot = free_slots_.front();
  free_slots_ = free_slots_.subspan(1);
  return slot;
}

record& writer::append(const record& next) {
  // The event is written last, so that a process killed meanwhile leaves no half of a record.
  record unfinished = next;
  unfinished.what = event::none;
  record& slot = next_slot() = unfinished;
  std::atomic_ref(slot.what).store(next.what, std::memory_order_release);
  return slot;
}

void writer::append_bytes(std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size(); done += sizeof(record)) {
    std::memcpy(static_cast<void*>(&next_slot()), &bytes[done],
                std::min(sizeof(record), bytes.size() - done));
  }
}

std::uint32_t writer::index_of(std::string_view name) {
  if (const auto known = indices_.find(name); known != indices_.end()) return known->second;
  append({.what = event::name, .bytes = name.size()});
  append_bytes(std::as_bytes(std::span(name)));
  const auto index = static_cast<std::uint32_t>(names_.size());
  indices_.emplace(names_.emplace_back(name), index);
  return index;
}

}  // namespace spoke::tools::log
