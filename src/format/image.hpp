// An image is one translation unit's device code: LLVM bitcode, and a manifest that can be read without LLVM.
// The plugin writes it into the user's object file, so a released version must stay readable.
#pragma once

#include <spoke/kernel.hpp>
#include <sycl/aspect.hpp>

#include "format/digest.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace spoke::format {

inline constexpr std::uint32_t image_version = 2;

/// The ELF section that holds a binary's images, one after another with no padding.
inline constexpr std::string_view image_section = ".spoke.images";

/// In the bitcode, the section of each variable that lives in local memory.
inline constexpr std::string_view local_section = "spoke.local";

/// Likewise for specialisation constants, and for variables with a copy on each device.
inline constexpr std::string_view constant_section = "spoke.constant";
inline constexpr std::string_view device_section = "spoke.device";

/// A variable that a function reaches and that lives in local memory.
struct local_variable {
  std::string symbol;
  std::uint64_t bytes = 0;

  static void fields(auto& self, auto& visit) { visit(self.symbol, self.bytes); }
};

/// What a function needs, counting all that it reaches inside its own unit.
struct requirements {
  std::vector<sycl::aspect> aspects;
  std::vector<local_variable> local_variables;
  bool uses_scratch = false;
  /// External functions that other units must export, or may override. So a weak function imports itself.
  std::vector<std::string> imports;
  /// The symbols of its specialisation constants and of its device variables.
  std::vector<std::string> constants;
  std::vector<std::string> device_variables;

  static void fields(auto& self, auto& visit) {
    visit(self.aspects, self.local_variables, self.uses_scratch, self.imports, self.constants,
          self.device_variables);
  }
};

struct kernel_description {
  /// The entry function in the bitcode. Equal symbols are the same kernel, whatever their unit.
  std::string symbol;
  /// For people: the user's kernel name, or the function that holds the lambda.
  std::string name;
  /// `file:line` of the user's function, or empty.
  std::string location;
  kernel_kind kind = kernel_kind::single_task;
  std::uint64_t closure_size = 0;
  std::uint64_t closure_alignment = 1;
  // From attributes. Sizes are by axis, the fastest first; 0 means not given.
  std::array<std::uint32_t, 3> required_group_size{};
  std::array<std::uint32_t, 3> group_size_hint{};
  std::uint32_t required_sub_group_size = 0;
  requirements needs;

  /// A closure ends with the addresses of `needs.device_variables`. This makes room for some.
  void extend_closure(std::size_t addresses) {
    if (addresses == 0) return;
    closure_alignment = std::max(closure_alignment, sizeof(void*));
    closure_size =
        (closure_size + sizeof(void*) - 1) / sizeof(void*) * sizeof(void*) + addresses * sizeof(void*);
  }
  std::uint64_t offset_of_device_variable(std::size_t index) const {
    return closure_size - (needs.device_variables.size() - index) * sizeof(void*);
  }

  static void fields(auto& self, auto& visit) {
    visit(self.symbol, self.name, self.location, self.kind, self.closure_size, self.closure_alignment,
          self.required_group_size, self.group_size_hint, self.required_sub_group_size, self.needs);
  }
};

/// A SYCL_EXTERNAL function that the unit defines.
struct exported_function {
  std::string symbol;
  requirements needs;

  static void fields(auto& self, auto& visit) { visit(self.symbol, self.needs); }
};

/// Says where a unit's import is defined. Units go by their positions among those of one kernel.
struct binding {
  std::uint32_t unit = 0;
  std::string symbol;
  std::uint32_t definer = 0;

  static void fields(auto& self, auto& visit) { visit(self.unit, self.symbol, self.definer); }
};

struct image {
  /// The unit's source file, for messages.
  std::string source;
  std::vector<kernel_description> kernels;
  std::vector<exported_function> exports;
  /// Of `bitcode`; `encode_image` computes it.
  digest content;
  std::string_view bitcode;

  static void fields(auto& self, auto& visit) {
    visit(self.source, self.kernels, self.exports, self.content, self.bitcode);
  }
};

std::string encode_image(image unit);

/// Reads the image at the start of `bytes` and steps past it. Its bitcode points into `bytes`.
/// Throws `malformed`, also for a version that this build does not know.
image decode_image(std::string_view& bytes);

/// The same for all that a binary's `image_section` holds.
std::vector<image> decode_images(std::string_view section);

}  // namespace spoke::format
