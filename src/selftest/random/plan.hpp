// Everything about a random kernel except its code: the launch, the memory and the promises made to codegen.
#pragma once

#include "format/job.hpp"
#include "format/launch_abi.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace spoke::random {

enum class element { i8, i16, i32, i64, f32, f64, i32x4, f32x2, record };

/// A record is copied whole and read by its 32-bit words.
inline constexpr unsigned record_words = 6;

/// The buffers of every kernel. Each use is free of races whatever the kernel's control flow.
enum buffer_id : unsigned {
  // Only read.
  input0,
  input1,
  input2,
  record_input,
  // Each work-item has slots of its own.
  output0,
  output1,
  record_output,
  /// One element for each work-item, shared within its group between barriers.
  exchange,
  /// Updated only by atomic operations that commute.
  counters,
  /// A hash of each work-item's variables.
  results,
  buffer_count
};

/// How many elements an input or output has for each work-item.
inline constexpr unsigned slots = 4;
inline constexpr unsigned counter_rows = 16;
inline constexpr unsigned counters_per_row = 8;

struct buffer {
  element type = element::i32;
  std::vector<std::byte> initial;
  /// On the CPU one end touches an unmapped page: this one, or else the start.
  bool guard_at_end = false;
};

struct closure {
  void* buffers[buffer_count];
  /// The same as buffers[output0].
  void* alias;
  std::uint64_t item_count;
  std::uint32_t numbers[4];
};

struct plan {
  format::kernel_description kernel;
  format::variant variant;
  format::launch_parameters launch{};
  unsigned dimensions = 1;
  /// If not 0, this many lanes act as a sub-group does elsewhere, and diverge from their neighbours.
  unsigned segment_size = 0;
  /// Whether the kernel may use operations that have more than one right result.
  bool is_inexact = false;
  bool may_recurse = false;
  std::array<buffer, buffer_count> buffers;
  /// With null pointers.
  closure arguments{};

  std::uint64_t group_size() const {
    return launch.local_size[0] * launch.local_size[1] * launch.local_size[2];
  }
};

/// What the device under test can do.
struct abilities {
  /// A bit for each size. A kernel that uses sub-groups requires one of them.
  std::size_t sub_group_sizes;
  bool has_segments;
  bool coarsens;
  bool recurses;
};

plan make_plan(std::uint64_t seed, const abilities& device, bool is_inexact);

/// All that is true of the launch.
format::variant all_promises(const plan& planned);

std::size_t size_of(element type);

/// The launch and the promises, as comments for a listing of the kernel.
std::string describe(const plan& planned);

}  // namespace spoke::random
