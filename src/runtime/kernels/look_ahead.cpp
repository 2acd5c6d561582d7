#include "runtime/kernels/look_ahead.hpp"

#include "runtime/devices/device.hpp"
#include "runtime/kernels/compilation.hpp"
#include "runtime/kernels/images.hpp"
#include "support/background.hpp"
#include "support/environment.hpp"
#include "support/immortal.hpp"

#include <map>
#include <mutex>

namespace spoke {
namespace {

constexpr unsigned guesses_for_each_thread = 2;
constexpr unsigned guesses_for_a_right_one = 2;
/// With fewer, a wrong guess takes a core from the program, so guesses keep to one file.
constexpr unsigned fewest_threads_to_roam = 4;

struct history {
  std::mutex mutex;
  /// Whether each kernel that has been dealt with is a guess that no launch has yet confirmed.
  std::map<std::tuple<const device*, const format::image*, std::string>, bool> is_guess;
};

bool is_wanted() {
  static const bool wanted = environment::choice("SPOKE_LOOK_AHEAD", {"on", "off"}, "on") == "on";
  return wanted && background::thread_count() > 1 && !kernel_cache::of_process().folder().empty();
}

/// An nd_range kernel is compiled for its work-group size, which only its attribute or a launch can suggest.
std::optional<format::variant> likely_variant(const format::kernel_description& kernel,
                                              const format::variant& model) {
  format::variant likely;
  likely.small_range = true;
  likely.stack_kb = model.stack_kb;
  if (kernel.kind != kernel_kind::nd_range) return likely;
  likely.local_size = kernel.required_group_size[0] != 0 ? kernel.required_group_size : model.local_size;
  if (likely.local_size[0] == 0) return std::nullopt;
  std::ranges::replace(likely.local_size, 0U, 1U);
  return likely;
}

void compile_ahead(const compilation& guess, device& target) noexcept {
  try {
    target.driver().prepare(guess.run(/*is_background=*/true));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // A launch will meet the error, if one comes.
  }
}

}  // namespace

void look_ahead(const format::linked_kernel& needed, device& target, const format::variant& promises,
                bool was_cached) {
  if (!is_wanted()) return;
  history& past = immortal<history>();
  const std::lock_guard lock(past.mutex);
  const bool was_guessed =
      std::exchange(past.is_guess[{&target, needed.images.front(), needed.description.symbol}], false);
  if (was_cached && !was_guessed) return;

  const unsigned threads = background::thread_count();
  const auto is_new = [&](const format::image& unit, const format::kernel_description& kernel) {
    return likely_variant(kernel, promises) &&
           past.is_guess.try_emplace({&target, &unit, kernel.symbol}, true).second;
  };
  const unsigned count = was_guessed ? guesses_for_a_right_one : guesses_for_each_thread * threads;
  for (const format::linked_kernel& next :
       kernels_after(needed, count, threads >= fewest_threads_to_roam, is_new)) {
    const compilation guess(next, target.driver().target(), *likely_variant(next.description, promises));
    background::start(background::purpose::look_ahead, [guess, &target] { compile_ahead(guess, target); });
  }
}

}  // namespace spoke
