// What spoke-codegen makes of a job. Ahead-of-time code stores it, so its records only ever gain fields,
// whose defaults must suit the code that was made without them.
#pragma once

#include "format/check_abi.hpp"
#include "format/footprint.hpp"
#include "format/launch_abi.hpp"
#include "format/ptx_abi.hpp"
#include "format/spirv_abi.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace spoke::format {

/// An integer or a pointer in a closure.
struct closure_field {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;

  friend bool operator==(const closure_field&, const closure_field&) = default;
  static void fields(auto& self, auto& visit) { visit(self.offset, self.bytes); }
};

/// What fusing and overlapping need to know: all the memory that a kernel's work-items share.
struct access_facts {
  /// Why the kernel cannot be fused, to follow "it".
  std::string obstacle = "has code that is unoptimised, or from an earlier release";
  /// It has a result for each access. This and the next two are filled in if either thing is possible.
  footprint addresses;
  /// So many of the first accesses write.
  std::uint32_t writes = 0;
  std::vector<closure_field> pointers;
  /// Whether nothing but these accesses can show when the kernel ran.
  bool allows_overlap = false;

  static void fields(auto& self, auto& visit) {
    visit(self.obstacle, self.addresses, self.writes, self.pointers, self.allows_overlap);
  }
};

/// What the runtime needs to know about generated code.
struct kernel_facts {
  /// The symbol to launch.
  std::string entry;
  std::uint32_t sub_group_width = 1;
  /// Local memory for variables, apart from what the launch sizes.
  std::uint64_t static_local_bytes = 0;
  /// False if the time that one work-item takes cannot depend much on its data or arguments.
  bool has_loops = true;
  /// False if it cannot be waiting for the host, or for another launch.
  bool may_wait = true;
  /// Integers in the closure that would give better code if they were known, and its pointers.
  std::vector<closure_field> useful_values;
  std::vector<closure_field> pointers;
  /// Whether knowing the global size would give better code.
  bool useful_global_size = false;
  format::footprint footprint;
  /// For people: what was vectorised or specialised, and why not. One finding a line.
  std::string report;

  // Each is for its own target's backend.
  cpu_facts cpu;
  check_facts check;
  ptx_facts ptx;
  spirv_facts spirv;

  /// The stack that a work-item's calls may take, if they are recursive. Otherwise 0.
  std::uint64_t recursion_bytes = 0;
  /// Whether the code has the kernel's name in it, other than as `entry`.
  bool mentions_name = false;
  access_facts accesses;

  static void fields(auto& self, auto& visit) {
    visit(self.entry, self.sub_group_width, self.static_local_bytes, self.has_loops, self.may_wait,
          self.useful_values, self.pointers, self.useful_global_size, self.footprint, self.report, self.cpu,
          self.check, self.ptx, self.spirv, self.recursion_bytes, self.mentions_name, self.accesses);
  }
};

struct kernel_binary {
  std::string code;
  kernel_facts facts;
  /// What a backend has made of the code, on its way from the cache to the driver. It is not sealed.
  std::string prepared = {};
};

/// What NVIDIA's profilers show: the words of the kernel's name. A mangled one can run to kilobytes.
std::string ptx_entry_name(std::string_view kernel_name);

/// Such as 78, from PTX that codegen wrote.
std::uint32_t ptx_version_in(std::string_view code);

/// The code, then the facts, the code's size and a checksum. The code comes first so that a sealed shared
/// object can be loaded straight from its file.
std::string seal(const kernel_binary& binary);

/// Throws `malformed` if the bytes were damaged.
kernel_binary unseal(std::string_view bytes);

struct sealed_parts {
  std::string_view code;
  std::string_view facts;
};

/// The same without decoding the facts.
sealed_parts open_seal(std::string_view bytes);

}  // namespace spoke::format
