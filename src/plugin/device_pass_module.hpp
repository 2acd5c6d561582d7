// Carries the device pass's code to the host's IR pass.
#pragma once

#include "plugin/device_module.hpp"

#include <optional>

namespace spoke::plugin {

struct byte_move {
  std::uint64_t host_offset;
  std::uint64_t device_offset;
  std::uint64_t bytes;
};

/// Lets a kernel of the device pass take the host's closure.
struct entry_adapter {
  std::string symbol;
  /// Absent if the bytes are right as they are.
  std::optional<std::vector<byte_move>> moves;
  std::uint64_t closure_bytes;
  std::uint64_t closure_alignment;
};

/// Returns the bitcode of the kernels that have adapters, and of the exported functions.
std::string pack_device_pass(llvm::Module& whole, const std::vector<entry_adapter>& adapters);

/// Takes the place of `copy_device_code`. The unit's exports become those of the device pass, and the host
/// gains the symbols that only that pass had.
device_module unpack_device_pass(llvm::Module& host, unit_contents& unit);

}  // namespace spoke::plugin
