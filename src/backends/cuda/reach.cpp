#include "backends/cuda/reach.hpp"

#include "backends/cuda/kernel.hpp"

#include <algorithm>
#include <utility>

namespace spoke::backend::cuda {
namespace {

/// Each is compared with each of another command's.
constexpr std::size_t most_parts = 64;

std::int64_t clamped(__int128 address) {
  return static_cast<std::int64_t>(std::clamp<__int128>(address, 0, INT64_MAX - 1));
}

}  // namespace

reach::reach(const launch& request) {
  const format::kernel_facts& facts = static_cast<const kernel&>(request.kernel).facts();
  is_everything_ = !facts.accesses.allows_overlap;
  if (is_everything_) return;
  const auto& local = request.parameters.local_size;
  const std::size_t local_size[] = {local[0], local[1], local[2]};
  const std::vector<format::interval> touched = facts.accesses.addresses.addresses(
      {request.closure, request.parameters.global_size, local_size, facts.sub_group_width});
  for (std::size_t index = 0; index < touched.size(); ++index) {
    const format::interval& one = touched[index];
    if (!one.is_empty()) add({clamped(one.least), clamped(one.most), index < facts.accesses.writes});
  }
}

reach::reach(const copy_command& copy) {
  const auto extent = [&](const copy_command::pitches& pitch) {
    return (copy.slices - 1) * pitch.slice + (copy.rows - 1) * pitch.row + copy.row_bytes;
  };
  add(copy.from, extent(copy.from_pitch), false);
  add(copy.to, extent(copy.to_pitch), true);
}

reach::reach(const fill_command& fill) { add(fill.to, fill.count * fill.pattern_bytes, true); }

reach::reach(const prefetch_command& prefetch) { add(prefetch.address, prefetch.bytes, true); }

reach reach::everything() {
  reach all;
  all.is_everything_ = true;
  return all;
}

bool reach::conflicts_with(const reach& other) const {
  if (is_everything_) return other.is_everything_ || !other.parts_.empty();
  if (other.is_everything_) return !parts_.empty();
  return std::ranges::any_of(parts_, [&](const part& a) {
    return std::ranges::any_of(other.parts_, [&](const part& b) {
      return (a.writes || b.writes) && a.first <= b.last && b.first <= a.last;
    });
  });
}

void reach::take(reach& other) {
  is_everything_ |= std::exchange(other.is_everything_, false);
  for (const part& one : other.parts_) add(one);
  other.parts_.clear();
}

void reach::add(const void* start, std::size_t bytes, bool writes) {
  const auto first = reinterpret_cast<std::intptr_t>(start);
  add({first, clamped(__int128{first} + bytes - 1), writes});
}

void reach::add(part added) {
  if (is_everything_) return;
  for (part& known : parts_) {
    if (known.writes != added.writes || known.first > added.last + 1 || added.first > known.last + 1)
      continue;
    known = {std::min(known.first, added.first), std::max(known.last, added.last), added.writes};
    return;
  }
  parts_.push_back(added);
  is_everything_ = parts_.size() > most_parts;
}

}  // namespace spoke::backend::cuda
