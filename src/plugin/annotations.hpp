// Finds what a translation unit asks of the plugin.
#pragma once

#include "format/image.hpp"

#include <optional>
#include <vector>

namespace llvm {
class CallBase;
class Function;
class GlobalVariable;
class Module;
}  // namespace llvm

namespace spoke::plugin {

struct host_kernel {
  llvm::Function* entry = nullptr;
  /// All but the symbol, and the needs that follow from its code.
  format::kernel_description description;
  /// Its calls of __spoke_kernel_slot.
  std::vector<llvm::CallBase*> slot_calls;
};

/// Everything here belongs to the host module.
struct unit_contents {
  std::vector<host_kernel> kernels;
  /// External device functions that are defined here, and those that are only declared.
  std::vector<llvm::Function*> exports;
  std::vector<llvm::Function*> imports;
  /// Those of them that must be device code. The others are marked KOKKOS_FUNCTION.
  std::vector<llvm::Function*> demanded;
  std::vector<llvm::GlobalVariable*> local_variables;
  /// The bitcode that takes the place of the host's own for all of these, if the file had a device pass.
  std::optional<std::string> device_pass;
};

/// Removes Spoke's annotations from `host`, where they would keep dead code alive, and returns what they
/// said.
unit_contents take_annotations(llvm::Module& host);

}  // namespace spoke::plugin
