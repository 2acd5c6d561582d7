// All that the checking device remembers. A command runs at once, and the thread that issues it works
// on it until it has finished.
#pragma once

#include "backends/check/activity.hpp"
#include "backends/check/command_order.hpp"
#include "backends/check/findings.hpp"
#include "backends/check/heap.hpp"
#include "backends/cpu/thread_pool.hpp"

#include <deque>
#include <map>
#include <mutex>
#include <unordered_map>

namespace spoke::backend::check {

/// There is one, which is never destroyed. Any thread may call.
class session final : public checker {
public:
  /// Makes it, with the threads of the CPU device. Throws errc::memory_allocation if the process may not
  /// reserve the address space.
  static void open(const device& cpu);
  /// It must be open.
  static session& instance();

  void* allocate(sycl::usm::alloc kind, std::size_t bytes, std::size_t alignment);
  void deallocate(void* address);

  void run(const launch& request);
  void run(const copy_command& copy);
  void run(const fill_command& fill);

  command_id note_submitted(std::uint32_t stream, command_note&& command) override;
  void note_issuing(command_id command) override;
  void note_finished(command_id command) override;
  void note_drained(std::uint32_t stream) override;
  void note_label(const void* allocation, const std::string& label, bool is_purpose) override;
  void note_host_block(const void* address, std::size_t bytes, const char* label) override;
  void forget_host_block(const void* address) override;
  bool note_freeing(const void* address, call_site site) override;

  // For the monitors, which run while the session is locked. A command's workers change only `found`.
  cpu::thread_pool& pool;
  const unsigned threads;
  moment clock = 0;
  heap memory;
  command_order commands;
  findings found;
  const activity& activity_at(moment time) const;
  std::string describe_host_memory(const std::byte* address) const;

private:
  struct host_block {
    std::size_t bytes;
    std::string label;
    const call_stack* allocated_at;
  };

  explicit session(const device& cpu);

  activity& begin(const char* noun);

  std::mutex mutex_;
  std::unordered_map<std::uint32_t, command_order::stream_record> streams_;
  /// By command_id.
  std::deque<submission> submissions_{1};
  /// In order of time.
  std::deque<activity> log_;
  /// Descending, so that lower_bound finds the block that starts at or before an address.
  std::map<const void*, host_block, std::greater<>> host_blocks_;
};

}  // namespace spoke::backend::check
