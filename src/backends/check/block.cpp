#include "backends/check/block.hpp"

#include "backends/check/call_stack.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace spoke::backend::check {
namespace {

/// Not a number as floats or as a double, so that a program that uses it shows.
constexpr std::uint64_t unwritten_pattern = 0xfffd'5a3c'ffe1'c3b5;
/// Beyond this the pattern would commit memory that the program may never touch.
constexpr std::size_t most_patterned_bytes = std::size_t{256} << 20;

}  // namespace

block::block(std::byte* start, std::size_t bytes, std::string title, reachable_by reach)
    : title(std::move(title)),
      start_(start),
      bytes_(bytes),
      live_bytes_(bytes),
      cells_(std::make_unique<shadow>(bytes, reach != reachable_by::one_group)),
      written_(make_zeroed<bool>(bytes)),
      reach_(reach) {
  if (reach != reachable_by::device_and_host) return;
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
  if (reach_ != reachable_by::device_and_host) return false;
  // The host may have written a few bytes that happen to match, so whole words must.
  const auto* const words = reinterpret_cast<const std::uint64_t*>(start_);
  const bool intact = bytes >= 4 && std::all_of(words + offset / 8, words + (offset + bytes + 7) / 8,
                                                [](std::uint64_t word) { return word == unwritten_pattern; });
  if (!intact) set_written(address, bytes);
  return !intact;
}

void block::copy_written(const std::byte* to, const block* source, const std::byte* from, std::size_t bytes) {
  if (source == nullptr || source->reach_ == reachable_by::device_and_host) return set_written(to, bytes);
  std::memmove(&written_[offset_of(to)], &source->written_[source->offset_of(from)], bytes);
}

}  // namespace spoke::backend::check
