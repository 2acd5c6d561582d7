#include "runtime/specialiser.hpp"

#include "runtime/clock.hpp"
#include "runtime/closure.hpp"
#include "runtime/environment.hpp"
#include "runtime/installation.hpp"
#include "runtime/memory.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <thread>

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

enum class policy { adaptive, eager, off };

policy chosen_policy() {
  static const std::string_view name = environment::choice("SPOKE_SPECIALISE", {"adaptive", "eager", "off"});
  static const policy chosen = name == "eager" ? policy::eager
                               : name == "off" ? policy::off
                                               : policy::adaptive;
  return chosen;
}

/// Taken for good when the process exits, so that no thread is inside a driver that is being torn down.
std::mutex& until_exit() {
  static std::mutex running;
  static std::once_flag registered;
  std::call_once(registered, [] { std::atexit([] { running.lock(); }); });
  return running;
}

bool promises_more(const format::variant& finer) {
  return !finer.values.empty() || finer.global_size != decltype(finer.global_size){} ||
         std::ranges::any_of(finer.pointers, [](const format::known_pointer& pointer) {
           return pointer.alignment == largest_useful_alignment || pointer.allocation > 1;
         });
}

}  // namespace

format::variant promises_of_launch(format::variant base, const format::kernel_facts& facts,
                                   const launch_shape& shape, std::span<const std::byte> closure) {
  if (facts.useful_global_size) std::ranges::copy(shape.global, base.global_size.begin());
  for (const format::closure_field& field : facts.useful_values)
    base.values.push_back({field, read_field(closure, field)});

  // Allocations are numbered in order of appearance, so that swapping two arrays changes nothing.
  std::vector<const void*> allocations;
  for (const format::closure_field& field : facts.pointers) {
    const std::uint64_t address = read_field(closure, field);
    format::known_pointer& pointer = base.pointers.emplace_back(field.offset);
    pointer.alignment = 1U << std::countr_zero(address | largest_useful_alignment);
    if (const void* start = sole_allocation_of(reinterpret_cast<const void*>(address))) {
      pointer.allocation = std::ranges::find(allocations, start) - allocations.begin() + 1;
      if (pointer.allocation > allocations.size()) allocations.push_back(start);
    }
  }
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
    if (pointer.allocation != b.pointers[i].allocation) pointer.allocation = 0;
  }
  return common;
}

bool keeps(const format::variant& actual, const format::variant& promises) {
  return common_promises(promises, actual) == promises;
}

specialiser::specialiser(device_kernel& owner, const loaded_variant& base)
    : owner_(owner),
      base_(base),
      active_(chosen_policy() != policy::off && (!base.compiled_ahead || has_codegen()) &&
              (!base.facts.useful_values.empty() || !base.facts.pointers.empty() ||
               base.facts.useful_global_size)) {}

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
    adopt(owner_.load(common_, owner_.compilation(common_)()));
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
  arguments_.clear();
  if (facts.useful_global_size) arguments_.assign(std::begin(shape.global), std::end(shape.global));
  for (const format::closure_field& field : facts.useful_values)
    arguments_.push_back(read_field(closure, field));
  for (const format::closure_field& field : facts.pointers) arguments_.push_back(read_field(closure, field));

  const std::uint64_t epoch = memory_epoch();
  for (const decision& known : recent_) {
    if (known.chosen && known.memory_epoch == epoch && known.arguments == arguments_) return *known.chosen;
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
  decision& slot = recent_[decisions_made_++ % recent_.size()];
  slot.arguments = arguments_;
  slot.memory_epoch = epoch;
  slot.chosen = &chosen;
  return chosen;
}

void specialiser::advance() {
  if (loading_.valid()) {
    if (loading_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) adopt(loading_.get());
    return;
  }
  // A GPU gets through most runs in less time than a compilation takes. Its first launch has just waited for
  // one anyway, so it waits for another, in the hope that later launches are like it.
  const bool on_cpu = owner_.target().has(sycl::aspect::cpu);
  const bool at_once = !on_cpu && variants_.empty() && !base_.compiled_ahead;
  if (!at_once && launches_ < launches_before_search) return;

  // The last variant must serve all launches that are like any so far.
  format::variant wanted = common_;
  if (variants_.size() + 1 == max_variants) {
    for (const auto& earlier : variants_) wanted = common_promises(wanted, earlier->promises);
  }
  if (!promises_more(wanted)) {
    active_ = !variants_.empty();
    return;
  }
  if (!std::exchange(cache_searched_, true)) {
    if (const auto cached = owner_.find_cached(wanted)) return adopt(owner_.load(wanted, *cached));
  }
  if (at_once) return adopt(owner_.load(wanted, owner_.compilation(wanted)()));
  if (on_cpu && now_ns() - first_launch_ns_ < cpu_use_before_compiling_ns) return;

  // Loading is in the background too, because a GPU's driver compiles the code once more.
  std::packaged_task<std::unique_ptr<loaded_variant>()> task(
      [&owner = owner_, wanted, compile = owner_.compilation(wanted), &running = until_exit()] {
        const cached_binary compiled = compile();
        const std::lock_guard lock(running);
        return owner.load(wanted, compiled);
      });
  loading_ = task.get_future();
  std::thread(std::move(task)).detach();
}

void specialiser::adopt(std::unique_ptr<loaded_variant> variant) {
  variants_.push_back(std::move(variant));
  for (decision& known : recent_) known.chosen = nullptr;
  launches_ = 0;
  cache_searched_ = false;
}

}  // namespace spoke
