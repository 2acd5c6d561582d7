// How a backend passes a launch to generated code.
#pragma once

#include <cstddef>
#include <cstdint>

namespace spoke::format {

/// SLEEF, which CPU kernels may need beside the C library.
inline constexpr const char* vector_maths_library = "libsleef.so.3";

/// Sizes are by axis, the fastest first, and none is 0.
struct launch_parameters {
  std::uint64_t global_size[3];
  /// Both are 1 on every axis unless the kernel is an nd_range kernel.
  std::uint64_t group_count[3];
  std::uint32_t local_size[3];
  /// Where scratch memory starts, from the start of the local memory that the launch sizes.
  std::uint32_t scratch_offset;
  /// The local memory that the launch sizes, scratch included.
  std::uint64_t dynamic_local_bytes;
  void* workspace;
};

/// What one thread gives a CPU kernel. Each part of the memory is aligned to local_memory_alignment.
struct cpu_arena {
  /// kernel_facts::static_local_bytes.
  std::byte* static_local;
  /// launch_parameters::dynamic_local_bytes.
  std::byte* dynamic_local;
  /// cpu_facts::context_bytes_per_item for each work-item of a group, their number rounded up to 64.
  std::byte* context;
  /// A launch that moves more than this would find none of its results still cached.
  std::uint64_t streaming_bytes = UINT64_MAX;
};

struct cpu_facts {
  /// What each work-item keeps across barriers.
  std::uint64_t context_bytes_per_item = 0;
  /// The most that the kernel takes of the stack.
  std::uint64_t frame_bytes = 0;

  static void fields(auto& self, auto& visit) { visit(self.context_bytes_per_item, self.frame_bytes); }
};

/// A kernel for the `cpu` target. Runs the units numbered from `begin` up to `end`, counting along axis 0
/// first: work-groups of an nd_range kernel, work-items otherwise. The closure may have any alignment.
using cpu_entry = void (*)(const void* closure, const launch_parameters* parameters, std::uint64_t begin,
                           std::uint64_t end, const cpu_arena* arena);

}  // namespace spoke::format
