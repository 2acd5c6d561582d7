// How the OpenCL and Level Zero backends pass a launch to SPIR-V. A kernel's first parameter is a structure
// of 64-bit words: `spirv_parameters`, then the closure if it fits. The second, if it has one, is all of its
// local memory.
#pragma once

#include "format/launch_abi.hpp"

#include <cstdint>
#include <string>

namespace spoke::format {

struct message_ring;

/// SPIR-V 1.3 has shuffles and ballots. Earlier versions use Intel's extension.
inline constexpr std::uint32_t spirv_version_with_collectives = 3;

/// What a device's compiler takes.
struct spirv_features {
  /// 4 for SPIR-V 1.4.
  std::uint32_t minor_version = 4;
  /// For kernels that do not ask for a width. If it is 1, the device's own sub-groups are never used.
  std::uint32_t sub_group_width = 16;
  /// The most that the first parameter may take.
  std::uint32_t parameter_bytes = 1024;
  bool generic_pointers = true;
  /// Whether an atomic operation can itself acquire and release, and can reach the host.
  bool ordered_atomics = true;
  bool system_scope = true;
  /// Whether atomic addition of `float` and of `double` is an instruction.
  bool float_add = false;
  bool double_add = false;

  static void fields(auto& self, auto& visit) {
    visit(self.minor_version, self.sub_group_width, self.parameter_bytes, self.generic_pointers,
          self.ordered_atomics, self.system_scope, self.float_add, self.double_add);
  }
};

struct spirv_parameters {
  launch_parameters launch;
  /// Where the closure is if it does not follow.
  const void* closure;
  message_ring* messages;
  /// The host's address of spirv_facts::text.
  const char* text;
};

/// What a launch must know about a kernel.
struct spirv_facts {
  /// For a range kernel, how many axes a work-group may spread over. On those the range may be rounded up.
  std::uint32_t axes = 1;
  /// Each work-group is launched as one row along axis 0, because drivers end a sub-group with its row.
  bool flat_groups = false;
  bool closure_follows = true;
  bool has_local_memory = false;
  bool posts_messages = false;
  /// The constant strings that its messages point to, each ending in a null.
  std::string text;

  static void fields(auto& self, auto& visit) {
    visit(self.axes, self.flat_groups, self.closure_follows, self.has_local_memory, self.posts_messages,
          self.text);
  }
};

}  // namespace spoke::format
