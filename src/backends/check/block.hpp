// A piece of memory that kernels may use, with what the checker remembers about each of its bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace spoke::backend::check {

struct activity;
class call_stack;

/// Counts commands, barriers and releases, which all happen one after another. 0 is never.
using moment = std::uint64_t;

/// Who touched some bytes, and how. There are three for every word, so it is small.
struct [[gnu::packed, gnu::aligned(4)]] access_record {
  std::uint64_t writes : 1;
  /// 0 for a plain access, or else one more than its spoke::scope.
  std::uint64_t atomic : 3;
  std::uint64_t site : 20;
  moment time : 40;
  /// As in format::work_item::number.
  std::uint32_t item;
};

struct shadow_cell {
  access_record plain_write;
  /// Reads and atomic accesses since then: the oldest that later ones do not follow, and the newest.
  access_record others[2];
};

class block {
public:
  /// The host's writes cannot be seen. So memory that it can reach starts with a pattern, and counts as
  /// written wherever that has gone.
  block(std::byte* start, std::size_t bytes, std::string title, bool host_writes);

  std::byte* start() const { return start_; }
  /// How many bytes it has from `address` on: none once it has been released.
  std::size_t room_at(const std::byte* address) const {
    const std::size_t offset = offset_of(address);
    return offset < live_bytes_ ? live_bytes_ - offset : 0;
  }

  bool is_released() const { return live_bytes_ != bytes_; }
  void release();

  /// Its label, kind, size and history, for a report.
  std::string description() const;

  bool is_any_written(const std::byte* address, std::size_t bytes);
  void set_written(const std::byte* address, std::size_t bytes) {
    std::memset(&written_[offset_of(address)], 1, bytes);
  }
  void forget_writes() { std::memset(written_.get(), 0, bytes_); }
  /// `source` holds `from`. It may be this block, or null for the host's own memory.
  void copy_written(const std::byte* to, const block* source, const std::byte* from, std::size_t bytes);

  /// Direct access to its records, until its cells shrink.
  struct window {
    const std::byte* start = nullptr;
    std::size_t bytes = 0;
    shadow_cell* cells = nullptr;
    bool* written = nullptr;
    const moment* settled = nullptr;
  };
  window whole_cells() { return {start_, bytes_ & -cell_bytes_, cells_.get(), written_.get(), &settled}; }

  std::size_t cell_bytes() const { return cell_bytes_; }
  /// Cells shrink to fit the narrowest access so far, so that neighbouring bytes never seem to race.
  std::span<shadow_cell> cells(const std::byte* address, std::size_t bytes);

  /// Such as "local accessor 2".
  std::string title;
  std::string label;
  const call_stack* allocated_at = nullptr;
  const call_stack* freed_at = nullptr;

  /// Everything that has used it is one of these or precedes one.
  std::vector<const activity*> users;
  /// The start of the last activity to use it.
  moment last_use = 0;
  /// All accesses before this precede whatever is running.
  moment settled = 1;

private:
  struct freer {
    void operator()(void* memory) const { std::free(memory); }
  };
  template <typename T>
  using zeroed_array = std::unique_ptr<T[], freer>;

  template <typename T>
  static zeroed_array<T> make_zeroed(std::size_t count);

  std::size_t offset_of(const std::byte* address) const { return address - start_; }
  void shrink_cells(std::size_t cell_bytes);

  std::byte* start_;
  std::size_t bytes_;
  std::size_t live_bytes_;
  std::size_t cell_bytes_ = 16;
  zeroed_array<shadow_cell> cells_;
  /// One for each byte.
  zeroed_array<bool> written_;
  bool host_writes_;
};

}  // namespace spoke::backend::check
