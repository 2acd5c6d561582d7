// A kernel, copy or fill that has run, with all that a report may later say about it.
#pragma once

#include "backends/check/block.hpp"
#include "backends/check/call_stack.hpp"
#include "backends/check/vocabulary.hpp"
#include "backends/interface/backend.hpp"
#include "backends/interface/checker.hpp"
#include "format/check_abi.hpp"

#include <span>
#include <string>

namespace spoke::backend::check {

class kernel final : public backend::kernel {
public:
  /// Throws errc::build if it cannot be loaded.
  kernel(format::kernel_description description, const format::kernel_binary& binary);

  std::size_t max_group_size() const override;
  /// The kernel's library that has the address, if any, and so those constants. An object points to those of
  /// the kernel that built it.
  static std::span<const std::byte> constants_around(const void* address);

  const format::kernel_description description;
  const format::kernel_facts facts;
  const format::reference_kernel* code;
  format::check_hooks* hooks;
  /// By site: its position in check_facts::doubtful_reads, or `not_doubtful`.
  std::vector<std::uint32_t> doubtful_positions;
  static constexpr std::uint32_t not_doubtful = UINT32_MAX;
  /// As for format::releases_symbol.
  bool releases;
  /// Of its last launch, or 0. The session's lock guards it.
  mutable float cycles_per_item = 0;
};

/// What was known of a command when it was submitted.
struct submission {
  const call_stack* stack = nullptr;
  std::string label;
  bool is_kokkos = false;
  unsigned dimensions = 3;
  std::vector<std::size_t> local_accessor_bytes;
  std::size_t scratch_bytes = 0;
};

struct activity {
  moment start = 0;
  /// Counts from 1.
  std::uint64_t number = 0;
  command_id command = 0;
  const submission* source = nullptr;
  /// Null for a copy or a fill.
  const kernel* code = nullptr;
  /// "kernel", "copy" or "fill".
  const char* noun = "kernel";
  format::launch_parameters shape{{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, 0, 0, nullptr};

  std::uint32_t group_size() const { return shape.local_size[0] * shape.local_size[1] * shape.local_size[2]; }
  /// Whether it has groups that the program knows of. In Kokkos only teams are, whose two axes are lanes and
  /// threads.
  bool has_groups() const {
    return code != nullptr && code->description.kind == kernel_kind::nd_range &&
           (!source->is_kokkos || source->dimensions == 2);
  }
  const vocabulary& words() const { return source->is_kokkos ? kokkos_words : sycl_words; }
  /// The same for every run of one piece of code.
  const void* origin() const { return code != nullptr ? static_cast<const void*>(code) : source->stack; }

  /// `file:line`, as near to the site as is known, or nothing.
  std::string location(std::uint32_t site) const;
  /// Says so if the kernel was compiled without -g.
  void add_hint_about_lines(std::vector<std::string>& report) const;
  /// Such as "work-item 70 (local 6, group 1)", or "thread 6 of team 1".
  std::string item_name(std::uint64_t number) const;
  /// Its label, or its kernel's name, or nothing.
  const std::string& title() const {
    return source->label.empty() && code != nullptr ? code->description.name : source->label;
  }
  /// Such as "kernel 'scale', submitted at a.cpp:9".
  std::string name() const;
};

/// Such as " at a.cpp:9", or nothing if the location is not known.
std::string at(const std::string& location);

}  // namespace spoke::backend::check
