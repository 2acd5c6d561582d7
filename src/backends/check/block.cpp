#include "backends/check/block.hpp"

#include "backends/check/call_stack.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <bit>

namespace spoke::backend::check {
namespace {

/// Not a number as floats or as a double, so that a program that uses it shows.
constexpr std::uint64_t unwritten_pattern = 0xfffd'5a3c'ffe1'c3b5;
/// Beyond this the pattern would commit memory that the program may never touch.
constexpr std::size_t most_patterned_bytes = std::size_t{256} << 20;

}  // namespace

/// calloc leaves the pages of a large array untouched, so memory that no command uses costs nothing.
template <typename T>
block::zeroed_array<T> block::make_zeroed(std::size_t count) {
  zeroed_array<T> array(static_cast<T*>(std::calloc(count + 1, sizeof(T))));
  if (!array) {
    fail(sycl::errc::memory_allocation, "The checking device cannot allocate ", count * sizeof(T),
         " bytes to watch an allocation. Check a smaller problem.");
  }
  return array;
}

block::block(std::byte* start, std::size_t bytes, std::string title, bool host_writes)
    : title(std::move(title)),
      start_(start),
      bytes_(bytes),
      live_bytes_(bytes),
      cells_(make_zeroed<shadow_cell>(bytes / cell_bytes_)),
      written_(make_zeroed<bool>(bytes)),
      host_writes_(host_writes) {
  if (!host_writes) return;
  const std::size_t words = (std::min(bytes, most_patterned_bytes) + 7) / 8;
  std::fill_n(reinterpret_cast<std::uint64_t*>(start), words, unwritten_pattern);
}

void block::release() {
  live_bytes_ = 0;
  cells_.reset();
  written_.reset();
  users = std::vector<const activity*>();
}

std::string block::description() const {
  std::string text = label.empty() ? concat(title, " (", bytes_, " bytes)")
                                   : concat('\'', label, "' (", title, ", ", bytes_, " bytes)");
  if (allocated_at != nullptr) text += allocated_at->mention("allocated");
  if (freed_at != nullptr) text += freed_at->mention("freed");
  return text;
}

bool block::is_any_written(const std::byte* address, std::size_t bytes) {
  const std::size_t offset = offset_of(address);
  if (std::memchr(&written_[offset], 1, bytes) != nullptr) return true;
  if (!host_writes_) return false;
  // The host may have written a few bytes that happen to match, so whole words must.
  const auto* const words = reinterpret_cast<const std::uint64_t*>(start_);
  const bool intact = bytes >= 4 && std::all_of(words + offset / 8, words + (offset + bytes + 7) / 8,
                                                [](std::uint64_t word) { return word == unwritten_pattern; });
  if (!intact) set_written(address, bytes);
  return !intact;
}

void block::copy_written(const std::byte* to, const block* source, const std::byte* from, std::size_t bytes) {
  if (source == nullptr || source->host_writes_) return set_written(to, bytes);
  std::memmove(&written_[offset_of(to)], &source->written_[source->offset_of(from)], bytes);
}

std::span<shadow_cell> block::cells(const std::byte* address, std::size_t bytes) {
  const std::size_t offset = offset_of(address);
  const std::size_t end = offset + bytes;
  const std::size_t edges = offset | (end == bytes_ ? 0 : end);
  if ((edges & (cell_bytes_ - 1)) != 0) shrink_cells(edges & -edges);
  const int shift = std::countr_zero(cell_bytes_);
  return {&cells_[offset >> shift], &cells_[((end - 1) >> shift) + 1]};
}

void block::shrink_cells(std::size_t cell_bytes) {
  auto smaller = make_zeroed<shadow_cell>(bytes_ / cell_bytes);
  const int shift = std::countr_zero(cell_bytes_ / cell_bytes);
  for (std::size_t i = 0; i <= bytes_ / cell_bytes; ++i) {
    const shadow_cell& old = cells_[i >> shift];
    if (old.plain_write.time != 0 || old.others[0].time != 0) smaller[i] = old;
  }
  cells_ = std::move(smaller);
  cell_bytes_ = cell_bytes;
}

}  // namespace spoke::backend::check
