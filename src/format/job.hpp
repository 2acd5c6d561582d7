// What the runtime asks of spoke-codegen, and what it gets back. Both ends come from one build, and the
// kernel cache is disposable, so these may change freely, except where finished_code.hpp stores them.
//
// spoke-codegen reads one encoded `job` from its standard input and writes one sealed `kernel_binary` to its
// standard output. It reports on standard error, and exits with a status other than 0 if it fails.
// Given an object of LLVM bitcode instead, it seals the images that are in it.
#pragma once

#include "format/footprint.hpp"
#include "format/image.hpp"
#include "format/ptx_abi.hpp"
#include "format/spirv_abi.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace spoke::format {

enum class target_kind : std::uint32_t {
  /// A shared object that runs whole work-groups: see launch_abi.hpp.
  cpu,
  /// A shared object that runs one work-item, for the executor that gives each a fibre.
  reference,
  /// The same, calling the checking device before each access: see check_abi.hpp.
  check,
  ptx,
  spirv,
};

struct target {
  target_kind kind = target_kind::cpu;
  /// LLVM's name for the processor, such as `sm_90` or `x86-64-v3`, or `native` for the one that runs
  /// codegen.
  std::string processor;
  /// For PTX, the newest ISA version that the driver takes: 87 for 8.7.
  std::uint32_t isa_version = 0;
  /// Whatever else tells machines that share a cache apart, such as the CPU that `native` stands for.
  std::string fingerprint;
  spirv_features spirv = {};

  static void fields(auto& self, auto& visit) {
    visit(self.kind, self.processor, self.isa_version, self.fingerprint, self.spirv);
  }
};

/// An integer or a pointer in a closure.
struct closure_field {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;

  friend bool operator==(const closure_field&, const closure_field&) = default;
  static void fields(auto& self, auto& visit) { visit(self.offset, self.bytes); }
};

struct known_value {
  closure_field field;
  std::uint64_t value = 0;

  friend bool operator==(const known_value&, const known_value&) = default;
  static void fields(auto& self, auto& visit) { visit(self.field, self.value); }
};

struct known_pointer {
  std::uint32_t offset = 0;
  /// A power of two that divides the address.
  std::uint32_t alignment = 1;
  /// The launch touches no byte through two pointers that have different numbers. 0 promises nothing.
  std::uint32_t array = 0;

  friend bool operator==(const known_pointer&, const known_pointer&) = default;
  static void fields(auto& self, auto& visit) { visit(self.offset, self.alignment, self.array); }
};

/// A specialisation constant that does not have its default value.
struct known_constant {
  std::string symbol;
  std::string bytes;

  friend bool operator==(const known_constant&, const known_constant&) = default;
  static void fields(auto& self, auto& visit) { visit(self.symbol, self.bytes); }
};

/// What the runtime promises about every launch of a variant. The default promises nothing.
struct variant {
  /// For nd_range kernels, by axis; 0 for any.
  std::array<std::uint32_t, 3> local_size{};
  /// The launch has fewer than 2^31 work-items in all.
  bool small_range = false;
  /// By axis; 0 for any.
  std::array<std::uint64_t, 3> global_size{};
  std::vector<known_value> values;
  std::vector<known_pointer> pointers;
  /// Unlike the rest, these change what the kernel does.
  std::vector<known_constant> constants;
  /// The processor whose floating-point results to reproduce, if not the target's own: that of the kernel's
  /// ahead-of-time code. The target can run its instructions.
  std::string arithmetic;

  friend bool operator==(const variant&, const variant&) = default;
  static void fields(auto& self, auto& visit) {
    visit(self.local_size, self.small_range, self.global_size, self.values, self.pointers, self.constants,
          self.arithmetic);
  }
};

struct job {
  format::target target;
  format::variant variant;
  kernel_description kernel;
  /// The kernel's own unit, then those that define its imports.
  std::vector<std::string_view> bitcode;
  std::vector<binding> bindings = {};

  static void fields(auto& self, auto& visit) {
    visit(self.target, self.variant, self.kernel, self.bitcode, self.bindings);
  }
};

/// What the runtime needs to know about generated code.
struct kernel_facts {
  /// The symbol to launch.
  std::string entry;
  std::uint32_t sub_group_width = 1;
  /// Local memory for variables, apart from what the launch sizes.
  std::uint64_t static_local_bytes = 0;
  /// On the CPU, what each work-item keeps across barriers.
  std::uint64_t context_bytes_per_item = 0;
  /// False if the time that one work-item takes cannot depend much on its data or arguments.
  bool has_loops = true;
  /// Integers in the closure that would give better code if they were known, and its pointers.
  std::vector<closure_field> useful_values;
  std::vector<closure_field> pointers;
  /// Whether knowing the global size would give better code.
  bool useful_global_size = false;
  /// For PTX.
  ptx_shape shape;
  spirv_shape spirv;
  /// For people: what was vectorised or specialised, and why not. One finding a line.
  std::string report;
  /// For the check target: the `file:line`, if known, of each site of a hook, then of each meeting.
  std::vector<std::string> sites;
  /// For the check target, in the order of their addresses.
  std::vector<local_variable> local_variables;

  // Version 1 of ahead-of-time code lacks the rest.
  format::footprint footprint;
  /// False if it cannot be waiting for the host, or for another launch.
  bool may_wait = true;
  /// On the CPU, the most that it takes of the stack.
  std::uint64_t frame_bytes = 0;

  static void later_fields(auto& self, auto& visit) {
    visit(self.footprint, self.may_wait, self.frame_bytes);
  }

  static void fields(auto& self, auto& visit) {
    visit(self.entry, self.sub_group_width, self.static_local_bytes, self.context_bytes_per_item,
          self.has_loops, self.useful_values, self.pointers, self.useful_global_size, self.shape, self.spirv,
          self.report, self.sites, self.local_variables);
  }
};

struct kernel_binary {
  std::string code;
  kernel_facts facts;
};

/// The code, then the facts, the code's size and a checksum. The code comes first so that a sealed shared
/// object can be loaded straight from its file.
std::string seal(const kernel_binary& binary);

/// Throws `malformed` if the bytes were damaged.
kernel_binary unseal(std::string_view bytes);

/// As sycl::ext::oneapi::experimental::architecture numbers it. Nothing tells that of a SPIR-V device.
int architecture_number(const target& which);

}  // namespace spoke::format
