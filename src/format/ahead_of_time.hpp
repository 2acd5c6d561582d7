// Code compiled ahead of time, which `spoke++ --spoke-targets` links into a program or shared library.
//
// Users' binaries hold it, so a released version must stay loadable. The version also covers all that a
// backend assumes of the code: `target`, `kernel_facts` and the launch ABIs.
#pragma once

#include "format/job.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace spoke::format {

/// Unlike version 1's, this code gives the same bits as code that is compiled at run time.
inline constexpr std::uint32_t ahead_of_time_code_version = 2;

/// The ELF section that holds a binary's one `ahead_of_time_code`.
inline constexpr std::string_view ahead_of_time_code_section = ".spoke.code";

/// A kernel's generic variant, for one target.
struct ahead_of_time_kernel {
  /// linked_kernel::identity.
  digest identity;
  format::target target;
  /// The default sub-group width of the devices that it serves, or 0 if any will do.
  std::uint32_t default_width = 0;
  /// The one promise that it may need.
  bool small_range = false;
  std::string_view sealed;

  static void fields(auto& self, auto& visit) {
    visit(self.identity, self.target, self.default_width, self.small_range, self.sealed);
  }
};

struct ahead_of_time_code {
  /// As the user spelt them.
  std::vector<std::string> targets;
  /// Of those for one kernel that a device can run, the first is the best.
  std::vector<ahead_of_time_kernel> kernels;
  /// The shared library of vector maths, if CPU kernels call it: a compute node need not have its own.
  std::string_view cpu_library;
  /// As it was read.
  std::uint32_t version = ahead_of_time_code_version;

  /// Throws `malformed` if the bytes were damaged.
  kernel_binary binary_of(const ahead_of_time_kernel& kernel) const;

  static void fields(auto& self, auto& visit) { visit(self.targets, self.kernels, self.cpu_library); }
};

std::string encode_ahead_of_time_code(const ahead_of_time_code& code);

/// The result points into `bytes`. Throws `malformed`, also for a version that this build does not know.
ahead_of_time_code decode_ahead_of_time_code(std::string_view bytes);

}  // namespace spoke::format
