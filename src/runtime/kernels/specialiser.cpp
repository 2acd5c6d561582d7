#include "runtime/kernels/specialiser.hpp"

#include "backends/interface/closure.hpp"
#include "runtime/memory/allocations.hpp"
#include "support/background.hpp"
#include "support/clock.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/installation.hpp"

#include <algorithm>
#include <bit>

namespace spoke {
namespace {

constexpr std::size_t max_variants = 3;
constexpr std::uint32_t largest_useful_alignment = 16;
/// Below this a launch costs about the same whatever its code, and watching it would only add to that.
constexpr std::size_t fewest_useful_items = 4096;
constexpr std::size_t fewest_useful_items_with_loops = 256;
/// Two launches tell arguments that stay from those that change at every step.
constexpr std::uint64_t launches_before_search = 2;
// Compiling takes up to 0.1 s of a core. The CPU device pays for that core; a GPU's host has one to spare.
constexpr std::uint64_t cpu_use_before_compiling_ns = 100'000'000;
constexpr std::uint64_t cpu_cycles_before_compiling = 100'000'000;

/// A larger kernel takes longer to compile than the program's exit would wait.
constexpr std::size_t largest_quick_code_bytes = 128 << 10;

/// Deciding takes as long as a launch. So for an argument such as a step's number, which has changed so
/// often, one decision covers the values within this distance.
constexpr unsigned decisions_before_widening = 16;
constexpr std::uint64_t neighbourhood = 32;

enum class policy { adaptive, eager, off };

policy chosen_policy() {
  static const std::string_view name =
      environment::choice("SPOKE_SPECIALISE", {"adaptive", "eager", "off"}, "adaptive");
  static const policy chosen = name == "eager" ? policy::eager
                               : name == "off" ? policy::off
                                               : policy::adaptive;
  return chosen;
}

bool promises_more(const format::variant& finer) {
  return !finer.values.empty() || finer.global_size != decltype(finer.global_size){} ||
         std::ranges::any_of(finer.pointers, [](const format::known_pointer& pointer) {
           return pointer.alignment == largest_useful_alignment || pointer.array > 1;
         });
}

/// An index that is read from memory could reach any array, and must not make them all one.
bool is_bounded(const format::interval& reach) {
  if (reach.most - reach.least < UINT32_MAX) return true;
  if (reach.least < 0 || reach.most > INTPTR_MAX) return false;
  const auto holder =
      allocation_at(reinterpret_cast<const void*>(static_cast<std::uintptr_t>(reach.least + reach.most) / 2));
  return holder && reach.most - reach.least < 2 * holder->bytes;
}

/// Pointers whose addresses overlap, directly or by way of others, reach one array. Arrays are numbered in
/// order of appearance, so that swapping two changes nothing.
void number_arrays(const std::vector<format::interval>& reaches,
                   std::vector<format::known_pointer>& pointers) {
  std::vector<std::uint32_t> by_address;
  for (std::uint32_t index = 0; index < reaches.size(); ++index) {
    if (is_bounded(reaches[index])) by_address.push_back(index);
  }
  std::ranges::sort(by_address, {}, [&](std::uint32_t index) { return reaches[index].least; });
  std::vector<std::uint32_t> numbers(1);
  __int128 end = 0;
  for (const std::uint32_t index : by_address) {
    if (numbers.size() == 1 || reaches[index].least > end) {
      numbers.push_back(0);
      end = reaches[index].most;
    }
    end = std::max(end, reaches[index].most);
    pointers[index].array = numbers.size() - 1;
  }
  std::uint32_t count = 0;
  for (format::known_pointer& pointer : pointers) {
    if (pointer.array != 0 && numbers[pointer.array] == 0) numbers[pointer.array] = ++count;
    pointer.array = numbers[pointer.array];
  }
}

std::vector<format::closure_field> fields_that_matter(const format::kernel_facts& facts) {
  std::vector<format::closure_field> fields = facts.useful_values;
  fields.insert(fields.end(), facts.pointers.begin(), facts.pointers.end());
  for (const format::bound_step& step : facts.footprint.steps) {
    const format::closure_field field{static_cast<std::uint32_t>(step.number), step.a};
    if (step.operation == format::bound_operation::field && std::ranges::count(fields, field) == 0)
      fields.push_back(field);
  }
  return fields;
}

}  // namespace

format::variant promises_of_launch(format::variant base, const format::kernel_facts& facts,
                                   const launch_shape& shape, std::span<const std::byte> closure,
                                   std::span<const format::loose_field> loose) {
  if (facts.useful_global_size) std::ranges::copy(shape.global, base.global_size.begin());
  for (const format::closure_field& field : facts.useful_values)
    base.values.push_back({field, read_field(closure, field)});

  for (const format::closure_field& field : facts.pointers) {
    base.pointers.emplace_back(field.offset,
                               1U << std::countr_zero(read_field(closure, field) | largest_useful_alignment));
  }
  number_arrays(facts.footprint.addresses({closure, shape.global, shape.local, facts.sub_group_width, loose}),
                base.pointers);
  return base;
}

format::variant common_promises(const format::variant& a, const format::variant& b) {
  format::variant common = a;
  for (int axis = 0; axis < 3; ++axis) {
    if (a.global_size[axis] != b.global_size[axis]) common.global_size[axis] = 0;
  }
  std::erase_if(common.values, [&](const format::known_value& known) {
    return std::ranges::find(b.values, known) == b.values.end();
  });
  for (std::size_t i = 0; i < common.pointers.size(); ++i) {
    format::known_pointer& pointer = common.pointers[i];
    pointer.alignment = std::min(pointer.alignment, b.pointers[i].alignment);
    if (pointer.array != b.pointers[i].array) pointer.array = 0;
  }
  return common;
}

bool keeps(const format::variant& actual, const format::variant& promises) {
  return common_promises(promises, actual) == promises;
}

specialiser::specialiser(device_kernel& owner, const loaded_variant& base)
    : owner_(owner),
      base_(base),
      watched_(fields_that_matter(base.facts)),
      active_(chosen_policy() != policy::off && (!base.is_ahead_of_time || has_codegen()) &&
              (!base.facts.useful_values.empty() || !base.facts.pointers.empty() ||
               base.facts.useful_global_size)),
      narrow_decisions_(decisions_before_widening) {}

const loaded_variant& specialiser::select(const launch_shape& shape, std::span<const std::byte> closure) {
  if (!active_.load(std::memory_order_relaxed)) return base_;
  const bool eager = chosen_policy() == policy::eager;
  const std::size_t fewest = base_.facts.has_loops ? fewest_useful_items_with_loops : fewest_useful_items;
  if (!eager && shape.global[0] * shape.global[1] * shape.global[2] < fewest) return base_;

  const std::lock_guard lock(mutex_);
  const loaded_variant& chosen = decide(shape, closure);
  if (&chosen != &base_ || variants_.size() == max_variants) return chosen;
  ++launches_;
  if (eager) {
    const format::variant wanted = next_promises();
    adopt(owner_.load(wanted, owner_.compilation_of(wanted).run()));
    return *variants_.back();
  }
  try {
    advance();
  } catch (const std::exception& error) {
    warn(concat("going on without a specialised variant. ", error.what()));
    active_ = false;
  }
  return decide(shape, closure);
}

const loaded_variant& specialiser::decide(const launch_shape& shape, std::span<const std::byte> closure) {
  const format::kernel_facts& facts = base_.facts;
  arguments_.assign(std::begin(shape.global), std::end(shape.global));
  arguments_.insert(arguments_.end(), std::begin(shape.local), std::end(shape.local));
  for (const format::closure_field& field : watched_) arguments_.push_back(read_field(closure, field));
  for (const decision& known : recent_) {
    if (known.serves(arguments_)) return *known.chosen;
  }

  const loaded_variant* const last = recent_[(decisions_made_ - 1) % recent_.size()].chosen;
  decision& slot = recent_[decisions_made_++ % recent_.size()];
  slot.chosen = nullptr;
  if (narrow_decisions_ > 0) {
    --narrow_decisions_;
  } else if (last && last != &base_ && decide_for_neighbours(*last, shape, closure, slot)) {
    return *last;
  } else {
    narrow_decisions_ = decisions_before_widening;
  }

  const format::variant actual = promises_of_launch(base_.promises, facts, shape, closure);
  const auto fitting =
      std::ranges::find_if(variants_, [&](const auto& v) { return keeps(actual, v->promises); });
  const loaded_variant& chosen = fitting == variants_.end() ? base_ : **fitting;
  if (&chosen == &base_) {
    format::variant common = launches_ == 0 ? actual : common_promises(common_, actual);
    if (launches_ == 0) first_launch_ns_ = now_ns();
    if (common != common_) cache_searched_ = false;
    common_ = std::move(common);
  }
  slot.arguments = arguments_;
  slot.slack.assign(arguments_.size(), 0);
  slot.chosen = &chosen;
  return chosen;
}

bool specialiser::decision::serves(const std::vector<std::uint64_t>& given) const {
  if (!chosen) return false;
  for (std::size_t index = 0; index < given.size(); ++index) {
    if (given[index] - arguments[index] > slack[index]) return false;
  }
  return true;
}

bool specialiser::decide_for_neighbours(const loaded_variant& variant, const launch_shape& shape,
                                        std::span<const std::byte> closure, decision& made) const {
  made.arguments = arguments_;
  made.slack.assign(arguments_.size(), 0);
  std::vector<format::loose_field> loose;
  std::size_t index = arguments_.size() - watched_.size();
  for (const format::closure_field& field : watched_) {
    const std::size_t place = index++;
    const std::uint64_t value = arguments_[place];
    // Steps take a field as signed.
    const std::uint64_t largest = (std::uint64_t{1} << (8 * field.bytes - 1)) - 1;
    if (value > largest || std::ranges::count(base_.facts.pointers, field) != 0 ||
        std::ranges::count(variant.promises.values, field, &format::known_value::field) != 0)
      continue;
    const std::uint64_t least = value - std::min(value, neighbourhood);
    const std::uint64_t most = std::min(value + neighbourhood, largest);
    loose.push_back({field.offset, field.bytes, {least, most}});
    made.arguments[place] = least;
    made.slack[place] = most - least;
  }
  if (!keeps(promises_of_launch(base_.promises, base_.facts, shape, closure, loose), variant.promises))
    return false;
  made.chosen = &variant;
  return true;
}

format::variant specialiser::next_promises() const {
  // The last variant must serve all launches that are like any so far.
  format::variant wanted = common_;
  if (variants_.size() + 1 == max_variants) {
    for (const auto& earlier : variants_) wanted = common_promises(wanted, earlier->promises);
  }
  return wanted;
}

void specialiser::advance() {
  if (loading_.valid()) {
    if (loading_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    // There is none if the program is ending.
    if (auto loaded = loading_.get()) adopt(std::move(loaded));
    return;
  }
  // A GPU gets through most runs in less time than a compilation takes, so its first launch asks for a
  // variant, in the hope that later launches, and later runs, are like it.
  const bool on_cpu = owner_.target().has(sycl::aspect::cpu);
  const bool at_once = !on_cpu && variants_.empty() && !base_.is_ahead_of_time;
  if (!at_once && launches_ < launches_before_search) return;

  const format::variant wanted = next_promises();
  if (!promises_more(wanted)) {
    active_ = !variants_.empty();
    return;
  }
  if (!std::exchange(cache_searched_, true)) {
    owner_.preload_next_time(wanted);
    if (auto cached = owner_.load_if_quick(wanted)) return adopt(std::move(cached));
  }
  if (const std::uint64_t each = base_.code->host_cycles(); each != 0 && !repays_compiling(each)) return;
  if (on_cpu && now_ns() - first_launch_ns_ < cpu_use_before_compiling_ns) return postpone(wanted);

  // Loading is in the background too, because a GPU's driver compiles the code once more.
  const auto task = std::make_shared<std::packaged_task<std::unique_ptr<loaded_variant>()>>(
      [&owner = owner_, wanted, job = owner_.compilation_of(wanted)] {
        const format::kernel_binary compiled = job.run(/*is_background=*/true);
        owner.target().driver().prepare(compiled);
        std::unique_ptr<loaded_variant> loaded;
        background::use_driver([&] { loaded = owner.load(wanted, compiled); });
        return loaded;
      });
  postponed_.reset();
  loading_ = task->get_future();
  task_ = task;
  background::start(base_.code_bytes <= largest_quick_code_bytes ? background::purpose::quick_optimisation
                                                                 : background::purpose::slow_optimisation,
                    [task] { (*task)(); });
}

bool specialiser::repays_compiling(std::uint64_t cycles_of_each) const {
  return launches_ != 0 && cycles_of_each >= cpu_cycles_before_compiling / launches_;
}

/// A program may queue all its launches before the first has ended, and no later one will come to judge them.
void specialiser::postpone(const format::variant& wanted) {
  if (base_.code_bytes > largest_quick_code_bytes || (postponed_ && postponed_->promises == wanted)) return;
  postponed_ = {wanted, owner_.compilation_of(wanted)};
  if (std::exchange(is_called_at_exit_, true)) return;
  background::call_at_exit([this] {
    const std::lock_guard lock(mutex_);
    if (!postponed_ || !repays_compiling(base_.code->host_cycles())) return;
    background::start(background::purpose::quick_optimisation, [job = postponed_->job] {
      report_failure_of("compiling a specialised variant for the next run",
                        [&] { job.run(/*is_background=*/true); });
    });
  });
}

void specialiser::adopt(std::unique_ptr<loaded_variant> variant) {
  variants_.push_back(std::move(variant));
  for (decision& known : recent_) known.chosen = nullptr;
  launches_ = 0;
  cache_searched_ = false;
  postponed_.reset();
}

}  // namespace spoke
