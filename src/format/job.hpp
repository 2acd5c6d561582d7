// What the runtime asks of spoke-codegen. Both ends come from one build, so this may change freely.
#pragma once

#include "format/image.hpp"
#include "format/kernel_binary.hpp"
#include "format/target.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace spoke::format {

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

inline constexpr std::uint32_t default_stack_kb = 8;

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
  /// What recursion may use of a GPU thread's stack.
  std::uint32_t stack_kb = default_stack_kb;
  /// In place of code, the result holds an encoded work_model.
  bool is_work_model = false;

  /// Whether it has promises about the launch's arguments or its size.
  bool is_specialised() const { return !values.empty() || !pointers.empty() || global_size[0] != 0; }

  friend bool operator==(const variant&, const variant&) = default;
  static void fields(auto& self, auto& visit) {
    visit(self.local_size, self.small_range, self.global_size, self.values, self.pointers, self.constants,
          self.arithmetic, self.stack_kb, self.is_work_model);
  }
};

/// One of the kernels that a fused kernel runs in turn.
struct fused_part {
  /// A pointer that is equal to an earlier one. Both offsets are in the fused closure.
  struct repeat {
    std::uint32_t offset = 0;
    std::uint32_t original = 0;

    static void fields(auto& self, auto& visit) { visit(self.offset, self.original); }
  };

  kernel_description kernel;
  std::vector<binding> bindings;
  /// Its own job's bitcode, as positions in the fused job's.
  std::vector<std::uint32_t> units = {};
  /// Of its closure.
  std::uint32_t offset = 0;
  std::vector<repeat> repeats = {};

  static void fields(auto& self, auto& visit) {
    visit(self.kernel, self.bindings, self.units, self.offset, self.repeats);
  }
};

struct job {
  format::target target;
  format::variant variant;
  kernel_description kernel;
  /// The kernel's own unit, then those that define its imports.
  std::vector<std::string_view> bitcode;
  std::vector<binding> bindings = {};
  /// The digest of each unit's bitcode, if they are known.
  std::vector<digest> contents = {};
  /// Empty unless the kernel is fused.
  std::vector<fused_part> parts = {};

  static void fields(auto& self, auto& visit) {
    visit(self.target, self.variant, self.kernel, self.bitcode, self.bindings, self.contents, self.parts);
  }
};

}  // namespace spoke::format
