// Reads the records that the plugin emitted for a unit, whichever members they had then.
#pragma once

#include <spoke/kernel.hpp>

#include <algorithm>
#include <cstring>
#include <vector>

namespace spoke {

/// What format version 1 had.
inline constexpr record_sizes version_1_record_sizes{.image = 56, .slot = 32, .variable = 24, .symbol = 0};

class unit_records {
  template <typename Record>
  static Record completed(const Record* stored, std::size_t size) {
    Record whole{};
    std::memcpy(&whole, stored, std::min(size, sizeof whole));
    return whole;
  }

  template <typename Record>
  static std::vector<Record*> addresses(Record* first, std::uint64_t count, std::size_t size) {
    std::vector<Record*> found(count);
    for (std::uint64_t i = 0; i < count; ++i)
      found[i] = reinterpret_cast<Record*>(reinterpret_cast<std::uintptr_t>(first) + i * size);
    return found;
  }

  template <typename Record>
  static std::vector<Record> copies(const Record* first, std::uint64_t count, std::size_t size) {
    std::vector<Record> found;
    for (const Record* stored : addresses(first, count, size)) found.push_back(completed(stored, size));
    return found;
  }

public:
  unit_records(image_record& record, record_sizes sizes) : record_(&record), sizes_(sizes) {}

  /// Only the members of version 1 may be used through this, and through a slot.
  image_record& record() const { return *record_; }

  std::vector<kernel_slot*> slots() const {
    return addresses(record_->slots, record_->slot_count, sizes_.slot);
  }
  std::vector<variable_record> variables() const {
    return copies(record_->variables, record_->variable_count, sizes_.variable);
  }
  std::vector<symbol_record> symbols() const {
    const image_record whole = completed(record_, sizes_.image);
    return copies(whole.symbols, whole.symbol_count, sizes_.symbol);
  }

private:
  image_record* record_;
  record_sizes sizes_;
};

}  // namespace spoke
