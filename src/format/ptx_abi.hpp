// How the CUDA backend passes a launch to PTX. A kernel has two parameters: `ptx_parameters`, then its
// closure.
#pragma once

#include "format/launch_abi.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace spoke::format {

struct ptx_parameters {
  launch_parameters launch;
  /// A grid that exceeds `ptx_max_grid` is launched in parts. This is where the part starts, in blocks.
  std::uint64_t first_block[3];
  /// For a coarse entry, from one work-group's local memory to the next, in units of local_memory_alignment.
  std::uint32_t local_stride;
};

/// The first with scoped and 64-bit floating-point atomics.
inline constexpr unsigned ptx_oldest_architecture = 60;

inline constexpr std::array<std::uint32_t, 3> ptx_max_grid{0x7fffffff, 0xffff, 0xffff};

/// The most threads in a range kernel's block. A coarse entry with one block axis needs exactly this many.
inline constexpr std::uint32_t ptx_block_threads = 256;

/// Every GPU takes 4096 bytes of parameters. A larger closure goes to device memory and is passed by address.
inline constexpr std::size_t ptx_max_closure_bytes = 3840;

/// Follows kernel_facts::entry in the name of the coarse entry.
inline constexpr const char* ptx_coarse_suffix = "_coarse";

/// How a kernel's work-items map to threads, and what else its launches need to know.
struct ptx_facts {
  /// How many axes the blocks of a range kernel may spread over.
  std::uint32_t block_axes = 1;
  /// If above 1, there is a coarse entry, in which a thread runs this many work-items. They lie along
  /// `coarse_axis`: in neighbouring blocks, except that a range kernel takes neighbouring rows on axis 1.
  std::uint32_t coarsening = 1;
  std::uint32_t coarse_axis = 0;
  /// Where the closure has pointers to the results of a reduction.
  std::vector<std::uint32_t> result_offsets;
  /// Whether the kernel itself waits for the one before it, so that the driver need not.
  bool starts_early = false;
  /// So many blocks, one after another along axis 0, run the work-items of a work-group in order.
  std::uint32_t group_parts = 1;
  /// Whether the coarse entry instead runs one work-group in a block that is shorter along `coarse_axis`.
  bool coarsens_within_group = false;
  /// If above 1, the coarse entry's work-groups also extend this far along axis 0. They divide the launch,
  /// and have this much local memory between them.
  std::uint32_t rectangle_width = 1;
  std::uint32_t rectangle_local_bytes = 0;

  static void fields(auto& self, auto& visit) {
    visit(self.block_axes, self.coarsening, self.coarse_axis, self.result_offsets, self.starts_early,
          self.group_parts, self.coarsens_within_group, self.rectangle_width, self.rectangle_local_bytes);
  }
};

}  // namespace spoke::format
