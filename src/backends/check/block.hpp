// A piece of memory that kernels may use, with what the checker remembers about each of its bytes.
#pragma once

#include "backends/check/shadow.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

namespace spoke::backend::check {

struct activity;
class call_stack;

/// The host's writes cannot be seen. So memory that it can reach starts with a pattern, and counts as written
/// wherever that has gone.
enum class reachable_by { one_group, device, device_and_host };

/// While a command runs, a thread may use the state of some bytes only if it holds their pages.
class block {
public:
  block(std::byte* start, std::size_t bytes, std::string title, reachable_by reach);

  std::byte* start() const { return start_; }
  std::size_t offset_of(const std::byte* address) const { return address - start_; }
  bool is_shared() const { return reach_ != reachable_by::one_group; }
  /// How many bytes it has from `address` on: none once it has been released.
  std::size_t room_at(const std::byte* address) const {
    const std::size_t offset = offset_of(address);
    return offset < live_bytes_ ? live_bytes_ - offset : 0;
  }

  bool is_released() const { return live_bytes_ != bytes_; }
  void release();

  /// Its label, kind, size and history, for a report.
  std::string description() const;

  /// What is known of each byte, by offset. The host may have written more.
  bool* written() const { return written_.get(); }
  bool is_any_written(const std::byte* address, std::size_t bytes);
  void set_written(const std::byte* address, std::size_t bytes) {
    std::memset(&written_[offset_of(address)], 1, bytes);
  }
  void forget_writes() { std::memset(written_.get(), 0, bytes_); }
  /// `source` holds `from`. It may be this block, or null for the host's own memory.
  void copy_written(const std::byte* to, const block* source, const std::byte* from, std::size_t bytes);

  shadow& cells() const { return *cells_; }

  /// Such as "local accessor 2".
  std::string title;
  std::string label;
  const call_stack* allocated_at = nullptr;
  const call_stack* freed_at = nullptr;

  /// Everything that has used it is one of these or precedes one.
  std::vector<const activity*> users;
  /// The start of the last activity to use it. That is stored last, by whichever thread has changed `users`
  /// and `settled` for the activity, under `first_use`.
  std::atomic<moment> last_use{0};
  spin_lock first_use;
  /// All accesses before this precede whatever is running.
  moment settled = 1;

private:
  std::byte* start_;
  std::size_t bytes_;
  std::size_t live_bytes_;
  std::unique_ptr<shadow> cells_;
  zeroed_array<bool> written_;
  reachable_by reach_;
};

}  // namespace spoke::backend::check
