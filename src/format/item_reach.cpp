#include "format/item_reach.hpp"

#include <algorithm>
#include <optional>

namespace spoke::format {
namespace {

using whole = __int128;
using operation = bound_operation;
using stride_list = decltype(item_reach::strides);

/// Keeps the product of a stride and a count of work-items within 128 bits.
constexpr whole largest_stride = whole{1} << 60;

whole magnitude(whole value) { return value < 0 ? -value : value; }
bool is_exact(interval a) { return a.least == a.most; }
bool is_modest(whole stride) { return magnitude(stride) <= largest_stride; }

/// With `all` left for the caller. Nothing, if the step's result does not follow the ids in proportion.
std::optional<item_reach> follow_ids(const bound_step& step, item_reach a, item_reach b, interval result) {
  const auto change_strides = [&](auto change) {
    std::ranges::transform(a.strides, b.strides, a.strides.begin(), change);
    a.rest = combine(step, a.rest, b.rest);
    return a;
  };
  const bool is_shift = is_exact(b.all) && b.all.least >= 0 && b.all.least <= 60;
  const whole power = whole{1} << (is_shift ? b.all.least : 0);
  switch (step.operation) {
    case operation::add: return change_strides(std::plus<>());
    case operation::subtract: return change_strides(std::minus<>());
    case operation::multiply:
      if (is_exact(a.all)) std::swap(a, b);
      if (!is_exact(b.all) || !is_modest(b.all.least)) return std::nullopt;
      return change_strides([&](whole stride, whole) { return stride * b.all.least; });
    case operation::shift_left:
      if (!is_shift) return std::nullopt;
      return change_strides([&](whole stride, whole) { return stride * power; });
    case operation::shift_right:
      if (!is_shift || std::ranges::any_of(a.strides, [&](whole stride) { return stride % power != 0; }))
        return std::nullopt;
      return change_strides([&](whole stride, whole) { return stride / power; });
    case operation::as_signed:
    case operation::as_unsigned: {
      // Values that wrap at different places fill the whole type.
      if (result.most - result.least == (whole{1} << step.number) - 1) return std::nullopt;
      const whole shift = result.least - a.all.least;
      return item_reach{a.strides, {a.rest.least + shift, a.rest.most + shift}, {}};
    }
    case operation::bit_and: {
      const whole mask = b.all.least;
      const bool keeps_all =
          is_exact(b.all) && (mask & (mask + 1)) == 0 && a.all.least >= 0 && a.all.most <= mask;
      return keeps_all ? std::optional(a) : std::nullopt;
    }
    case operation::either:
      if (a.all.is_empty() || b.all.is_empty()) return a.all.is_empty() ? b : a;
      if (a.strides != b.strides) return std::nullopt;
      return change_strides([](whole stride, whole) { return stride; });
    // These only leave out some of the values of `a`.
    case operation::both:
    case operation::at_most:
    case operation::at_least:
    case operation::unequal:
    case operation::shrink_with: return a;
    default: return std::nullopt;
  }
}

item_reach position(const bound_step& step, const launch_arguments& launch) {
  item_reach id;
  const std::int64_t local = 2 * step.number;
  if (step.operation != operation::group_id) id.strides[local] = 1;
  if (step.operation == operation::group_id) id.strides[local + 1] = 1;
  if (step.operation == operation::global_id) id.strides[local + 1] = launch.local_size[step.number];
  return id;
}

std::size_t count_along(std::size_t stride, const launch_arguments& launch) {
  const std::size_t local = launch.local_size[stride / 2];
  return stride % 2 == 0 ? local : launch.global_size[stride / 2] / local;
}

}  // namespace

std::vector<item_reach> item_reaches(const footprint& addresses, const launch_arguments& launch) {
  std::vector<item_reach> known;
  known.reserve(addresses.steps.size());
  for (const interval all : addresses.bounds(launch)) {
    const bound_step& step = addresses.steps[known.size()];
    std::optional<item_reach> found;
    if (step.operation >= operation::global_id) {
      found = position(step, launch);
    } else if (step.operation > operation::anything) {
      found = follow_ids(step, known[step.a], known[step.b], all);
    }
    // An id that is always 0 must not make two reaches look different.
    for (std::size_t i = 0; found && i < found->strides.size(); ++i) {
      if (count_along(i, launch) == 1) found->strides[i] = 0;
    }
    const bool follows = found && !is_exact(all) && found->strides != stride_list{} &&
                         std::ranges::all_of(found->strides, is_modest);
    known.push_back(follows ? item_reach{found->strides, found->rest, all} : item_reach{{}, all, all});
  }
  std::vector<item_reach> wanted;
  wanted.reserve(addresses.results.size());
  for (const std::uint32_t result : addresses.results) wanted.push_back(known[result]);
  return wanted;
}

bool may_overlap(const item_reach& a, const item_reach& b) {
  return !a.all.is_empty() && !b.all.is_empty() && a.all.least <= b.all.most && b.all.least <= a.all.most;
}

bool only_within_items(const item_reach& a, const item_reach& b, const launch_arguments& launch) {
  if (a.strides != b.strides) return false;
  std::vector<std::pair<whole, std::size_t>> ids;
  for (std::size_t i = 0; i < a.strides.size(); ++i) {
    if (count_along(i, launch) > 1) ids.emplace_back(magnitude(a.strides[i]), count_along(i, launch));
  }
  // As with the digits of a number, one step of an id must pass all that the shorter strides can reach.
  std::ranges::sort(ids);
  whole reach = std::max(a.rest.most - b.rest.least, b.rest.most - a.rest.least);
  for (const auto& [stride, count] : ids) {
    if (stride <= reach) return false;
    reach += stride * (count - 1);
  }
  return true;
}

}  // namespace spoke::format
