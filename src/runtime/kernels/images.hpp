// The images that the program and its libraries have registered. Any thread may call these.
#pragma once

#include <spoke/kernel.hpp>

#include "format/link.hpp"

#include <vector>

namespace spoke {

/// Its images' bitcode lasts as long as the kernel's module is loaded.
struct linked_kernel : format::linked_kernel {
  /// The host's objects for the symbols in its needs, in the same order.
  std::vector<variable_record> constants = {};
  std::vector<variable_record> device_variables = {};
  /// For a fused kernel: that of its parts' variants.
  std::string arithmetic = {};
};

/// Throws errc::build if an image cannot be read or an import is not defined.
linked_kernel link_kernel(const kernel_slot& slot);

/// As its own unit has it. Throws errc::build if the image cannot be read.
const format::kernel_description& description_of(const kernel_slot& slot);

std::vector<kernel_slot*> registered_kernels();

/// Makes its bitcode last as long as the process.
void keep_bitcode(const format::linked_kernel& kernel);

/// Its bitcode lasts as long as the process.
format::job lasting_job(const format::linked_kernel& kernel, const format::target& target,
                        const format::variant& promises);

using kernel_filter = std::function<bool(const format::image&, const format::kernel_description&)>;

/// Up to `count` kernels that are `wanted` and can be linked: those after `first` in its unit, then those
/// before it, and then, if it `roams`, those of other units. `first` may be null. Their bitcode lasts as long
/// as the process.
std::vector<format::linked_kernel> kernels_after(const format::linked_kernel* first, std::size_t count,
                                                 bool roams, const kernel_filter& wanted);

}  // namespace spoke
