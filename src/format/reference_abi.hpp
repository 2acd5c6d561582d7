// How code for the `reference` target and the fibre executor call each other.
#pragma once

#include <spoke/builtins.hpp>
#include <spoke/kernel.hpp>

#include "format/launch_abi.hpp"

#include <cstddef>
#include <cstdint>

namespace spoke::format {

/// The places where a work-item waits for others.
enum class meeting_kind : std::uint32_t { group_barrier, sub_group_barrier, shuffle, ballot };

/// For kernels that do not require a size. It is the number of floats in an AVX2 register.
inline constexpr std::uint32_t reference_sub_group_width = 8;

inline constexpr lane_mask all_lanes = ~lane_mask{};

/// All that one work-item knows of its launch.
struct work_item {
  std::uint64_t global_id[3];
  std::uint64_t local_id[3];
  std::uint64_t group_id[3];
  std::uint32_t sub_group_id;
  std::uint32_t lane;
  /// Its position in the launch, counting group by group.
  std::uint64_t number;
  const launch_parameters* parameters;
  const cpu_arena* arena;
  /// `site` tells the calls in one kernel apart. `value` is a barrier's scope, a shuffled value or a vote.
  /// `members` has a bit for each lane of the sub-group that takes part.
  std::uint64_t (*meet)(work_item* self, meeting_kind kind, std::uint32_t site, std::uint64_t value,
                        std::uint32_t from_lane, lane_mask members);
  address_space (*space_of)(work_item* self, const void* pointer);
};

/// What the shared object exports as `reference_kernel_symbol`, beside an ordinary cpu_entry.
struct reference_kernel {
  /// Filled in by whoever loads the kernel. The cpu_entry passes its arguments on to this.
  void (*execute)(const reference_kernel* self, const void* closure, const launch_parameters* parameters,
                  std::uint64_t begin, std::uint64_t end, const cpu_arena* arena);
  void (*run_item)(const void* closure, work_item* item);
  std::uint64_t closure_size;
  std::uint64_t closure_alignment;
  std::uint64_t static_local_bytes;
  /// An upper bound on the stack that `run_item` and the kernel's own functions need.
  std::uint64_t frame_bytes;
  std::uint64_t sub_group_width;
  /// How many sites call `meet`. With none, work-items need no fibres.
  std::uint64_t meeting_sites;
};

inline constexpr const char* reference_kernel_symbol = "spoke_reference_kernel";

}  // namespace spoke::format
