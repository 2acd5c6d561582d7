// Watches the launches of one kernel and shape, and brings in variants for the arguments that stay the same.
#pragma once

#include <spoke/kernel.hpp>

#include "runtime/kernels/kernel.hpp"

#include <array>
#include <atomic>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace spoke {

/// What one launch could promise, given the fields that `facts` names. What it says of pointers also holds
/// for the other values of `loose`.
format::variant promises_of_launch(format::variant base, const format::kernel_facts& facts,
                                   const launch_shape& shape, std::span<const std::byte> closure,
                                   std::span<const format::loose_field> loose = {});

/// The promises that hold for both. They come from one base variant.
format::variant common_promises(const format::variant& a, const format::variant& b);

/// Whether code compiled for `promises` is right for a launch that could promise `actual`.
bool keeps(const format::variant& actual, const format::variant& promises);

/// No launch waits for a finer variant to be compiled. It is taken from the cache, or compiled in
/// the background once the kernel has been in use for long enough to repay that. Any thread may call.
class specialiser {
public:
  specialiser(device_kernel& owner, const loaded_variant& base);

  const loaded_variant& select(const launch_shape& shape, std::span<const std::byte> closure);

private:
  /// The variant chosen for a recent launch. Loops that swap their arrays come back to the same few.
  struct decision {
    std::vector<std::uint64_t> arguments;
    /// How far above its own value it serves each argument.
    std::vector<std::uint64_t> slack;
    const loaded_variant* chosen = nullptr;

    bool serves(const std::vector<std::uint64_t>& given) const;
  };

  const loaded_variant& decide(const launch_shape& shape, std::span<const std::byte> closure);
  /// Tries to prove that the variant serves the launch, and those whose changing integers are near to its
  /// own.
  bool decide_for_neighbours(const loaded_variant& variant, const launch_shape& shape,
                             std::span<const std::byte> closure, decision& made) const;
  format::variant next_promises() const;
  void advance();
  bool repays_compiling(std::uint64_t cycles_of_each) const;
  void postpone(const format::variant& wanted);
  void adopt(std::unique_ptr<loaded_variant> variant);

  device_kernel& owner_;
  const loaded_variant& base_;
  /// All that can change what a launch could promise.
  const std::vector<format::closure_field> watched_;
  /// Cleared for good when there is nothing to gain.
  std::atomic<bool> active_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<loaded_variant>> variants_;
  std::array<decision, 4> recent_;
  unsigned decisions_made_ = 0;
  /// How many more are to be made for one launch alone.
  unsigned narrow_decisions_;
  std::vector<std::uint64_t> arguments_;

  // Of the launches that no variant has served since the last was added.
  format::variant common_;
  std::uint64_t launches_ = 0;
  std::uint64_t first_launch_ns_ = 0;
  bool cache_searched_ = false;

  /// What the program's exit compiles for the next run, if the launches so far turn out to repay it.
  struct wish {
    format::variant promises;
    compilation job;
  };
  std::optional<wish> postponed_;
  bool is_called_at_exit_ = false;

  std::future<std::unique_ptr<loaded_variant>> loading_;
  /// Keeps `loading_` from failing if its task is never run.
  std::shared_ptr<void> task_;
};

}  // namespace spoke
