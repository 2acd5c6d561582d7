// What code is compiled for. Ahead-of-time code stores it.
#pragma once

#include "format/spirv_abi.hpp"

#include <cstdint>
#include <string>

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
  /// For PTX, if it is for one GPU. It changes only the speed.
  std::uint32_t multiprocessors = 0;

  static void fields(auto& self, auto& visit) {
    visit(self.kind, self.processor, self.isa_version, self.fingerprint, self.spirv, self.multiprocessors);
  }
};

/// As sycl::ext::oneapi::experimental::architecture numbers it. It has no name for an Arm processor,
/// and nothing tells that of a SPIR-V device.
int architecture_number(const target& which);

}  // namespace spoke::format
