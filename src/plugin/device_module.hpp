// Copies what kernels and exported functions reach into a module of their own.
#pragma once

#include "plugin/annotations.hpp"

#include <llvm/IR/Module.h>

#include <memory>
#include <vector>

namespace spoke::plugin {

struct device_module {
  std::unique_ptr<llvm::Module> code;
  /// In the order of the unit's kernels.
  std::vector<llvm::Function*> entries;
  std::vector<llvm::Function*> exports;

  struct variable {
    llvm::GlobalVariable* copy;
    llvm::GlobalVariable* original;
  };
  /// The specialisation constants and device variables in use, once `drop_unreached` has run.
  std::vector<variable> variables;
};

/// Leaves the host module alone. The copy has no exception handling, instrumentation or host attributes, but
/// may still hold what a device cannot run. Imports and variables keep their names.
device_module copy_device_code(llvm::Module& host, const unit_contents& unit);

/// True for the declaration of a function that another unit exports.
bool is_import(const llvm::Function& function);

/// True for an export that is left out, with no error, if a device cannot run it.
bool is_optional(const llvm::Function& function);

/// True if other units may have another function of the same name.
bool was_internal(const llvm::Function& function);

/// True for the tables behind virtual calls and typeid.
bool is_type_table(const llvm::GlobalValue& value);

/// Gives `__spoke_is_device()` its value in `function`, and removes the branches that this rules out.
void fold_is_device(llvm::Function& function, bool value);

/// Removes all that the entries and exports do not call or read.
void drop_unreached(device_module& device, llvm::Module& host);

std::string bitcode_of(const llvm::Module& module);

/// Removes whatever nothing outside `module` can reach.
void drop_dead_globals(llvm::Module& module);

}  // namespace spoke::plugin
