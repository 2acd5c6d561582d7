#pragma once

#include "backends/cpu/thread_pool.hpp"
#include "backends/interface/backend.hpp"

#include <atomic>

namespace spoke::backend::cpu {

inline constexpr std::size_t max_group_items = 1024;

/// A shared object from codegen, and what its launches have cost.
class kernel final : public backend::kernel {
public:
  /// Throws errc::build if it cannot be loaded.
  kernel(const format::kernel_description& description, const format::kernel_binary& binary);

  std::size_t max_group_size() const override { return max_group_items; }
  std::uint64_t host_cycles() const override { return cycles_of(units_.load(std::memory_order_relaxed)); }

  /// A job's arguments are this, followed by the closure.
  struct call {
    const kernel* code;
    format::launch_parameters parameters;
  };
  job job_for(const launch& request);

private:
  std::uint64_t cycles_of(std::uint64_t units) const;
  static void run(const std::byte* arguments, std::uint64_t begin, std::uint64_t end);

  const format::kernel_facts facts_;
  const bool has_groups_;
  format::cpu_entry entry_;

  std::atomic<float> cycles_per_unit_{0};
  /// Of the latest launch.
  std::atomic<std::uint64_t> units_{0};
  /// Sums up the arguments that can change a unit's cost, for the launch that was measured.
  std::atomic<std::uint64_t> measured_arguments_{0};
};

}  // namespace spoke::backend::cpu
