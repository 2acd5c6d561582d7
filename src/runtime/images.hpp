// The images that the program and its libraries have registered. Any thread may call these.
#pragma once

#include <spoke/kernel.hpp>

#include "format/image.hpp"

#include <vector>

namespace spoke {

/// A kernel with the images that define what it imports.
struct linked_kernel {
  const format::kernel_description* description;
  /// The kernel's own first. Their bitcode lasts as long as the kernel's module is loaded.
  std::vector<const format::image*> images;
  /// Over all that the kernel reaches, with nothing twice.
  format::requirements needs;
};

/// Throws errc::build if an image cannot be read or an import is not defined.
linked_kernel link_kernel(const kernel_slot& slot);

}  // namespace spoke
