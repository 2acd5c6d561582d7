// What the headers, the plugin and the runtime agree on about a kernel.
#pragma once

#include <spoke/api.hpp>

#include <cstddef>
#include <cstdint>

namespace spoke {

enum class kernel_kind : int {
  single_task,
  /// Work-items have global ids only. The target groups them as it likes and runs no extra ones.
  range,
  nd_range,
};

inline constexpr std::size_t local_memory_alignment = 128;

/// The start of a workspace is zero when a kernel begins, and the kernel must leave it so.
inline constexpr std::size_t workspace_zeroed_bytes = 256;

/// The extent of one launch. Axis 0 varies fastest, so it is SYCL's last dimension.
struct launch_shape {
  std::size_t global[3] = {1, 1, 1};
  /// For nd_range kernels only.
  std::size_t local[3] = {1, 1, 1};
  /// How many axes the user's range has, for messages.
  unsigned dimensions = 1;
  /// The size of __spoke_workspace(), its zeroed start included.
  std::size_t workspace_bytes = 0;
};

struct kernel_slot;

/// The host's object for a specialisation constant or a device variable.
struct variable_record {
  /// Its name in the image.
  const char* symbol;
  const void* address;
  std::uint64_t bytes;
};

/// A SYCL_EXTERNAL function that a unit defines or imports.
struct symbol_record {
  const char* symbol;
  /// The unit's own definition. Null for an import, and for a weak one, which the linker may have dropped.
  const void* own;
  /// What the host's linkers made of the symbol in this unit. Null for a definition that is hidden and
  /// strong.
  const void* resolved;
};

/// One per translation unit with device code, emitted by the plugin and registered when it is loaded.
struct image_record {
  /// The image, as format/image.hpp lays it out.
  const void* bytes;
  std::uint64_t size;
  /// Starts null; the runtime's own.
  void* state;
  kernel_slot* slots = nullptr;
  std::uint64_t slot_count = 0;
  const variable_record* variables = nullptr;
  std::uint64_t variable_count = 0;
  const symbol_record* symbols = nullptr;
  std::uint64_t symbol_count = 0;
};

/// One per kernel and translation unit, emitted by the plugin.
struct kernel_slot {
  image_record* image;
  /// The kernel's position in the image's manifest.
  std::uint64_t index;
  /// Starts null; the runtime's own.
  void* state;
  /// The `name_anchor` of the kernel's name.
  const void* anchor = nullptr;
};

/// The size of each record as one unit has it. Records gain members only at their ends, and the runtime takes
/// those that a unit lacks to be zero.
struct record_sizes {
  std::uint16_t image = sizeof(image_record);
  std::uint16_t slot = sizeof(kernel_slot);
  std::uint16_t variable = sizeof(variable_record);
  std::uint16_t symbol = sizeof(symbol_record);
};

/// Its address stands for a kernel name, which may be an incomplete type, throughout the program.
template <typename Name>
inline char name_anchor = 0;

/// The one form of entry point. `Name` is the user's kernel name or, without one, the type of the user's
/// function. The plugin moves this function, and all that it reaches, into the unit's image.
template <kernel_kind Kind, typename Name, typename Closure>
void kernel_entry(const void* closure) {
  (*static_cast<const Closure*>(closure))();
}

}  // namespace spoke

extern "C" {

/// The plugin replaces each call, whose arguments must be literal, with the address of the kernel's slot.
/// The runtime's definition is reached only by code built without the plugin, and throws.
SPOKE_API spoke::kernel_slot* __spoke_kernel_slot(void (*entry)(const void*), spoke::kernel_kind kind,
                                                  std::size_t closure_size, std::size_t closure_alignment,
                                                  const void* anchor);

// Called by each unit's constructor and destructor, which the plugin emits.
SPOKE_API void __spoke_register_unit(spoke::image_record* image, spoke::record_sizes sizes) noexcept;
SPOKE_API void __spoke_unregister_image(spoke::image_record* image) noexcept;
/// What the units of format version 1 call instead.
SPOKE_API void __spoke_register_image(spoke::image_record* image) noexcept;
}

namespace spoke {

/// A kernel that is a second form of another gives that one's name as its `Identity`.
template <kernel_kind Kind, typename Name, typename Closure, typename Identity = Name>
kernel_slot& slot_of() {
  return *__spoke_kernel_slot(&kernel_entry<Kind, Name, Closure>, Kind, sizeof(Closure), alignof(Closure),
                              &name_anchor<Identity>);
}

}  // namespace spoke
