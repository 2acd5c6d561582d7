#include "runtime/kernels/look_ahead.hpp"

#include "runtime/devices/device.hpp"
#include "runtime/kernels/ahead_of_time.hpp"
#include "runtime/kernels/compilation.hpp"
#include "runtime/kernels/guesswork.hpp"
#include "runtime/kernels/images.hpp"
#include "support/background.hpp"
#include "support/environment.hpp"
#include "support/immortal.hpp"
#include "support/installation.hpp"

#include <map>
#include <mutex>
#include <set>

namespace spoke {
namespace {

constexpr unsigned guesses_for_each_thread = 2;
constexpr unsigned guesses_for_a_right_one = 2;
/// With fewer, a wrong guess takes a core from the program, so guesses keep to one file.
constexpr unsigned fewest_threads_to_roam = 4;

using kernel_on_device = std::tuple<const device*, const format::image*, std::string>;

kernel_on_device identify(const format::linked_kernel& kernel, const device& target) {
  return {&target, kernel.images.front(), kernel.description.symbol};
}

struct history {
  std::mutex mutex;
  /// Whether each kernel that has been dealt with is a guess that no launch has yet confirmed.
  std::map<kernel_on_device, bool> is_guess;
  std::set<kernel_on_device> have_stand_ins;
};

bool is_wanted() {
  static const bool wanted = environment::choice("SPOKE_LOOK_AHEAD", {"on", "off"}, "on") == "on";
  return wanted && background::thread_count() > 1 && !kernel_cache::of_process().folder().empty();
}

/// An nd_range kernel is compiled for its work-group size, which only its attribute or a launch can suggest.
format::variant likely_variant(const format::kernel_description& kernel,
                               std::array<std::uint32_t, 3> local_size) {
  format::variant likely;
  likely.small_range = true;
  likely.stack_kb = stack_kb();
  if (kernel.kind != kernel_kind::nd_range) return likely;
  likely.local_size = kernel.required_group_size[0] != 0 ? kernel.required_group_size : local_size;
  if (likely.local_size[0] != 0) std::ranges::replace(likely.local_size, 0U, 1U);
  return likely;
}

bool lacks_shape(const format::kernel_description& kernel, const format::variant& promises) {
  return kernel.kind == kernel_kind::nd_range && promises.local_size[0] == 0;
}

void compile_ahead(const compilation& guess, device& target) noexcept {
  try_ahead_of_launch([&] { target.driver().prepare(guess.run(/*is_background=*/true)); });
}

void start_guess(const format::linked_kernel& kernel, device& target, const format::variant& promises) {
  const compilation guess(kernel, target.driver().target(), promises);
  background::start(background::purpose::look_ahead, [guess, &target] { compile_ahead(guess, target); });
}

void guess_first_kernels(device& target) {
  history& past = immortal<history>();
  const std::lock_guard lock(past.mutex);
  const auto is_new = [&](const format::image& unit, const format::kernel_description& kernel) {
    return !past.is_guess.contains({&target, &unit, kernel.symbol});
  };
  // The other threads are left for what launches ask for.
  for (const format::linked_kernel& next :
       kernels_after(nullptr, background::thread_count() / 2, true, is_new)) {
    const format::variant likely = likely_variant(next.description, {});
    if (find_ahead_of_time(next, target, likely)) continue;
    past.is_guess[identify(next, target)] = true;
    if (lacks_shape(next.description, likely)) past.have_stand_ins.insert(identify(next, target));
    start_guess(next, target, likely);
  }
}

}  // namespace

void look_ahead(const format::linked_kernel& needed, device& target, const format::variant& promises,
                bool was_cached) {
  if (!is_wanted()) return;
  history& past = immortal<history>();
  const std::lock_guard lock(past.mutex);
  const bool was_guessed = std::exchange(past.is_guess[identify(needed, target)], false);
  if (was_cached && !was_guessed) return;

  const unsigned threads = background::thread_count();
  const auto is_new = [&](const format::image& unit, const format::kernel_description& kernel) {
    return !lacks_shape(kernel, likely_variant(kernel, promises.local_size)) &&
           past.is_guess.try_emplace({&target, &unit, kernel.symbol}, true).second;
  };
  const unsigned count = was_guessed ? guesses_for_a_right_one : guesses_for_each_thread * threads;
  for (const format::linked_kernel& next :
       kernels_after(&needed, count, threads >= fewest_threads_to_roam, is_new))
    start_guess(next, target, likely_variant(next.description, promises.local_size));
}

void look_ahead_from_start(device& target) {
  if (is_wanted() && has_codegen())
    background::start(background::purpose::look_ahead,
                      [&target] { try_ahead_of_launch([&] { guess_first_kernels(target); }); });
}

std::optional<format::variant> stand_in_for(const format::linked_kernel& needed, device& target,
                                            const format::variant& promises) {
  if (promises.local_size[0] == 0 || promises != likely_variant(needed.description, promises.local_size))
    return std::nullopt;
  history& past = immortal<history>();
  const std::lock_guard lock(past.mutex);
  if (!past.have_stand_ins.contains(identify(needed, target))) return std::nullopt;
  return likely_variant(needed.description, {});
}

void compile_for_next_run(const compilation& wanted, device& target) {
  background::start(background::purpose::quick_optimisation,
                    [wanted, &target] { compile_ahead(wanted, target); });
}

}  // namespace spoke
