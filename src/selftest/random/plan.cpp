#include "selftest/random/plan.hpp"

#include "selftest/random/dice.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <sstream>

namespace spoke::random {
namespace {

/// A launch that `coarsens` has enough blocks for a GPU's thread to take work-items from four.
void choose_shape(dice d, plan& planned, bool coarsens) {
  const bool grouped = planned.kernel.kind == kernel_kind::nd_range;
  planned.dimensions = d.pick({1, 1, 2, 3});
  format::launch_parameters& launch = planned.launch;
  planned.arguments.item_count = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    std::uint32_t local = 1;
    std::uint64_t count = 1;
    if (axis < planned.dimensions) {
      const int longest = planned.dimensions == 1 ? 160 : axis == 0 ? 20 : axis == 1 ? 5 : 3;
      const int power_of_two = planned.dimensions == 1 ? 8 << d.below(5) : axis == 0 ? 4 << d.below(3) : 2;
      const std::uint32_t extent = d.chance(40) ? power_of_two : d.between(1, longest);
      local = grouped ? extent : 1;
      count = d.between(1, 3) * (grouped ? 1 : extent);
      if (coarsens && axis == std::min(planned.dimensions - 1, 1U))
        count += grouped
                     ? 3
                     : 4 * format::ptx_block_threads / (axis == 0 ? 1 : std::bit_ceil(launch.global_size[0]));
    }
    launch.local_size[axis] = local;
    launch.group_count[axis] = grouped ? count : 1;
    launch.global_size[axis] = local * count;
    planned.arguments.item_count *= launch.global_size[axis];
  }
  if (grouped)
    launch.dynamic_local_bytes = launch.scratch_offset = planned.group_size() * sizeof(std::uint64_t);
}

/// Small numbers make conditions and indices interesting, and moderate floats keep arithmetic finite.
buffer make_buffer(dice d, element type, std::size_t count) {
  buffer made{type, std::vector<std::byte>(count * size_of(type)), d.chance(70)};
  const auto fill = [&](auto next) {
    for (std::size_t at = 0; at < made.initial.size(); at += sizeof next()) {
      const auto value = next();
      std::memcpy(&made.initial[at], &value, sizeof value);
    }
  };
  const std::uint64_t mask = d.pick<std::uint64_t>({3, 63, ~0ULL, ~0ULL});
  switch (type) {
    case element::i8: fill([&] { return static_cast<std::uint8_t>(d.bits() & mask); }); break;
    case element::i16: fill([&] { return static_cast<std::uint16_t>(d.bits() & mask); }); break;
    case element::i64: fill([&] { return d.bits() & mask; }); break;
    case element::f32:
    case element::f32x2: fill([&] { return static_cast<float>(d.between(-999, 999)) / 7; }); break;
    case element::f64: fill([&] { return d.between(-999, 999) / 7.0; }); break;
    default: fill([&] { return static_cast<std::uint32_t>(d.bits() & mask); });
  }
  return made;
}

void choose_buffers(dice d, plan& planned) {
  const std::size_t items = planned.arguments.item_count;
  for (const buffer_id id : {input0, input1, input2, output0, output1}) {
    const auto type =
        d.chance(30) ? element::i32 : static_cast<element>(d.below(static_cast<int>(element::record)));
    planned.buffers[id] = make_buffer(d.split(), type, slots * items);
  }
  for (const buffer_id id : {record_input, record_output}) {
    planned.buffers[id] = make_buffer(d.split(), element::record, slots * items);
  }
  planned.buffers[exchange] = make_buffer(d.split(), d.pick({element::i16, element::i32}), items);
  planned.buffers[results] = make_buffer(d.split(), element::i64, items);
  planned.buffers[counters].type = element::i64;
  planned.buffers[counters].initial.resize(sizeof(std::uint64_t) * counter_rows * counters_per_row);
}

void choose_promises(dice d, plan& planned) {
  format::variant& variant = planned.variant = all_promises(planned);
  variant.small_range = d.chance(80);
  if (d.chance(20)) variant.local_size = {};
  if (d.chance(70)) variant.global_size = {};
  std::erase_if(variant.values, [&](const format::known_value&) { return d.chance(70); });
  if (d.chance(30)) variant.pointers.clear();
}

}  // namespace

format::variant all_promises(const plan& planned) {
  format::variant variant;
  variant.small_range = true;
  if (planned.kernel.kind == kernel_kind::nd_range)
    std::ranges::copy(planned.launch.local_size, variant.local_size.begin());
  std::ranges::copy(planned.launch.global_size, variant.global_size.begin());
  variant.values.push_back({{offsetof(closure, item_count), 8}, planned.arguments.item_count});
  for (std::uint32_t i = 0; i < std::size(planned.arguments.numbers); ++i) {
    const std::uint32_t offset = offsetof(closure, numbers) + 4 * i;
    variant.values.push_back({{offset, 4}, planned.arguments.numbers[i]});
  }
  for (std::uint32_t field = 0; field <= buffer_count; ++field) {
    const std::uint32_t id = field == buffer_count ? output0 : field;
    const buffer& memory = planned.buffers[id];
    const std::uint32_t placement = (memory.guard_at_end ? memory.initial.size() : 0) | 64;
    variant.pointers.push_back({field * std::uint32_t{sizeof(void*)}, placement & -placement, id + 1});
  }
  return variant;
}

plan make_plan(std::uint64_t seed, const abilities& device, bool is_inexact) {
  std::vector<std::uint32_t> sub_group_sizes;
  for (std::uint32_t size = 1; size <= 32; size *= 2) {
    if ((device.sub_group_sizes & size) != 0) sub_group_sizes.push_back(size);
  }
  dice d(seed);
  plan planned;
  planned.is_inexact = is_inexact;
  planned.may_recurse = device.recurses;
  planned.kernel.symbol = "random_kernel";
  planned.kernel.name = "seed " + std::to_string(seed);
  planned.kernel.kind = d.chance(60) ? kernel_kind::nd_range : kernel_kind::range;
  planned.kernel.closure_size = sizeof(closure);
  planned.kernel.closure_alignment = alignof(closure);
  if (planned.kernel.kind == kernel_kind::nd_range && d.chance(45)) {
    planned.kernel.required_sub_group_size = d.pick_from(sub_group_sizes);
  }
  for (std::uint32_t& number : planned.arguments.numbers) number = d.chance(70) ? d.below(12) : d.bits();
  choose_shape(d.split(), planned, device.coarsens && d.chance(70));
  choose_buffers(d.split(), planned);
  if (d.chance(60)) choose_promises(d.split(), planned);
  const unsigned segment_size = d.pick({2, 2, 4, 8});
  if (device.has_segments && d.chance(60) && segment_size < planned.kernel.required_sub_group_size &&
      planned.group_size() % segment_size == 0) {
    planned.segment_size = segment_size;
  }
  return planned;
}

std::size_t size_of(element type) {
  constexpr std::size_t sizes[] = {1, 2, 4, 8, 4, 8, 16, 8, record_words * sizeof(std::uint32_t)};
  return sizes[static_cast<int>(type)];
}

std::string describe(const plan& planned) {
  std::ostringstream text;
  const auto sizes = [&](const char* title, const auto& by_axis) {
    text << title << by_axis[0] << ',' << by_axis[1] << ',' << by_axis[2];
  };
  sizes("; global size ", planned.launch.global_size);
  sizes(", local size ", planned.launch.local_size);
  text << ", required sub-group size " << planned.kernel.required_sub_group_size << ", numbers";
  for (const std::uint32_t number : planned.arguments.numbers) text << ' ' << number;

  const format::variant& variant = planned.variant;
  text << "\n; spoke-codegen --kind "
       << (planned.kernel.kind == kernel_kind::nd_range ? "nd_range" : "range");
  if (variant.small_range) text << " --small-range";
  if (variant.local_size[0] != 0) sizes(" --local-size ", variant.local_size);
  if (variant.global_size[0] != 0) sizes(" --global-size ", variant.global_size);
  for (const format::known_value& known : variant.values) {
    text << " --values " << known.field.offset << ',' << known.field.bytes << ',' << known.value;
  }
  if (!variant.pointers.empty()) text << " --distinct";
  text << '\n';
  return text.str();
}

}  // namespace spoke::random
