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
};

/// Throws errc::build if an image cannot be read or an import is not defined.
linked_kernel link_kernel(const kernel_slot& slot);

/// As its own unit has it. Throws errc::build if the image cannot be read.
const format::kernel_description& description_of(const kernel_slot& slot);

std::vector<kernel_slot*> registered_kernels();

}  // namespace spoke
