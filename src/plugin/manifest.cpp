#include "plugin/manifest.hpp"

#include "format/indirect_calls.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace spoke::plugin {
namespace {

/// Two units may give one internal name to different things, even when both come from one source file.
void qualify_internal_names(const unit_contents& unit, device_module& device) {
  SmallVector<GlobalValue*> internal;
  for (auto [kernel, entry] : zip(unit.kernels, device.entries)) {
    if (kernel.entry->hasLocalLinkage()) internal.push_back(entry);
  }
  for (GlobalVariable& variable : device.code->globals()) {
    if (variable.hasSection() && variable.hasLocalLinkage()) internal.push_back(&variable);
  }
  if (internal.empty()) return;
  const std::string suffix = "." + format::digest::of(bitcode_of(*device.code)).hex().substr(0, 16);
  for (GlobalValue* value : internal) value->setName(value->getName() + suffix);
}

void require(format::requirements& needs, sycl::aspect aspect) {
  if (!is_contained(needs.aspects, aspect)) needs.aspects.push_back(aspect);
}

void require_type(format::requirements& needs, const Type& type) {
  if (type.getScalarType()->isDoubleTy()) require(needs, sycl::aspect::fp64);
  if (type.getScalarType()->isHalfTy()) require(needs, sycl::aspect::fp16);
}

bool prints(const Value* value) {
  const auto* call = dyn_cast<CallBase>(value);
  return call && is_contained<StringRef>({"printf", "__printf_chk"}, call->getCalledOperand()->getName());
}

void require_instruction(format::requirements& needs, const Instruction& instruction) {
  // Codegen prints a float without making a double of it. Any other double is counted where it is made.
  if (prints(&instruction)) return;
  if (!isa<FPExtInst>(instruction) || !all_of(instruction.users(), prints))
    require_type(needs, *instruction.getType());
  for (const Value* operand : instruction.operand_values()) require_type(needs, *operand->getType());
  if (Type* accessed = instruction.isAtomic() ? instruction.getAccessType() : nullptr) {
    if (instruction.getDataLayout().getTypeSizeInBits(accessed) == 64) require(needs, sycl::aspect::atomic64);
  }
}

void require_function(format::requirements& needs, const Function& function) {
  const StringRef name = function.getName();
  if (name == "__spoke_scratch") needs.uses_scratch = true;
  if (name == "__spoke_atomic64" || name == "__spoke_compare_exchange64")
    require(needs, sycl::aspect::atomic64);
  const bool is_left_to_link =
      name.starts_with(format::call_prefix) || name.starts_with(format::table_prefix);
  if (is_import(function) || function.hasWeakAnyLinkage() || (is_left_to_link && function.isDeclaration()))
    needs.imports.push_back(name.str());
}

void require_variable(format::requirements& needs, const GlobalVariable& variable) {
  const std::string symbol = variable.getName().str();
  const std::string_view section = variable.getSection();
  if (section == format::constant_section) {
    needs.constants.push_back(symbol);
  } else if (section == format::device_section) {
    needs.device_variables.push_back(symbol);
  } else {
    needs.local_variables.push_back(
        {symbol, variable.getDataLayout().getTypeAllocSize(variable.getValueType())});
  }
}

void add_requirements(format::requirements& needs, const Function& root) {
  SetVector<const Constant*> reached;
  const auto reach_operands = [&](const User& user) {
    for (const Value* operand : user.operand_values()) {
      if (isa<Constant>(operand) && !isa<ConstantData>(operand)) reached.insert(cast<Constant>(operand));
    }
  };
  reached.insert(&root);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Constant* value = reached[next];
    if (const auto* function = dyn_cast<Function>(value)) {
      require_function(needs, *function);
      for (const Instruction& instruction : instructions(*function)) {
        require_instruction(needs, instruction);
        reach_operands(instruction);
      }
    } else if (const auto* variable = dyn_cast<GlobalVariable>(value);
               variable != nullptr && variable->hasSection()) {
      require_variable(needs, *variable);
    } else {
      reach_operands(*value);
    }
  }
  sort(needs.aspects);
}

}  // namespace

std::string make_image(const unit_contents& unit, device_module& device) {
  qualify_internal_names(unit, device);
  format::image image;
  image.source = device.code->getSourceFileName();
  for (auto [kernel, entry] : zip(unit.kernels, device.entries)) {
    format::kernel_description& description = image.kernels.emplace_back(kernel.description);
    description.symbol = entry->getName();
    if (description.name.empty()) description.name = description.symbol;
    add_requirements(description.needs, *entry);
    description.extend_closure(description.needs.device_variables.size());
  }
  for (const Function* function : device.exports) {
    format::exported_function& exported = image.exports.emplace_back();
    exported.symbol = function->getName();
    add_requirements(exported.needs, *function);
  }
  const std::string bitcode = bitcode_of(*device.code);
  image.bitcode = bitcode;
  return format::encode_image(std::move(image));
}

}  // namespace spoke::plugin
