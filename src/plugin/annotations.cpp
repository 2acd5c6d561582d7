#include "plugin/annotations.hpp"

#include "format/archive.hpp"
#include "plugin/front_end_marks.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace spoke::plugin {
namespace {

using kernel_map = MapVector<Function*, host_kernel>;

kernel_map find_kernels(Module& host) {
  kernel_map kernels;
  Function* slot = host.getFunction("__spoke_kernel_slot");
  if (slot == nullptr || !slot->isDeclaration()) return kernels;
  for (User* user : slot->users()) {
    auto* call = dyn_cast<CallBase>(user);
    auto* entry = call != nullptr ? dyn_cast<Function>(call->getArgOperand(0)) : nullptr;
    if (entry == nullptr || !all_of(call->args(), IsaPred<Constant>)) {
      host.getContext().emitError("__spoke_kernel_slot takes literal arguments only; call spoke::slot_of");
      continue;
    }
    kernels[entry].entry = entry;
    kernels[entry].slot_calls.push_back(call);
  }
  return kernels;
}

void describe_closure(host_kernel& kernel) {
  const auto argument = [&](unsigned index) {
    return cast<ConstantInt>(kernel.slot_calls.front()->getArgOperand(index))->getZExtValue();
  };
  kernel.description.kind = static_cast<kernel_kind>(argument(1));
  kernel.description.closure_size = argument(2);
  kernel.description.closure_alignment = argument(3);
}

template <typename T>
void add_once(std::vector<T*>& list, T* value) {
  if (!is_contained(list, value)) list.push_back(value);
}

/// Returns false if the annotation is someone else's.
bool record(Value* subject, StringRef text, unit_contents& unit, kernel_map& kernels) {
  auto* function = dyn_cast<Function>(subject);
  if (text.consume_front(kernel_annotation)) {
    auto description = format::decode<format::kernel_description>(text);
    // The device pass needs a kernel even if nothing there launches it.
    if (!description.symbol.empty()) kernels[function].entry = function;
    if (kernels.contains(function)) kernels[function].description = std::move(description);
  } else if (text.consume_front(device_pass_annotation)) {
    unit.device_pass = text;
    cast<GlobalVariable>(subject)->setLinkage(GlobalValue::InternalLinkage);
  } else if (text == StringRef(external_annotation) || text == StringRef(optional_annotation)) {
    // Each unit that calls an inline function has its own definition.
    if (function == nullptr || function->isDiscardableIfUnused()) return true;
    add_once(function->isDeclaration() ? unit.imports : unit.exports, function);
    if (text == StringRef(external_annotation)) add_once(unit.demanded, function);
  } else if (text == "spoke.local") {
    if (auto* variable = dyn_cast<GlobalVariable>(subject)) add_once(unit.local_variables, variable);
  } else {
    return false;
  }
  return true;
}

void take_from(GlobalVariable& table, unit_contents& unit, kernel_map& kernels) {
  auto* entries = cast<ConstantArray>(table.getInitializer());
  std::vector<Constant*> kept;
  for (Value* entry : entries->operand_values()) {
    auto* fields = cast<ConstantStruct>(entry);
    auto* text = dyn_cast<ConstantDataArray>(cast<GlobalVariable>(fields->getOperand(1))->getInitializer());
    Value* subject = fields->getOperand(0)->stripPointerCastsAndAliases();
    if (text == nullptr || !record(subject, text->getAsString().drop_back(), unit, kernels)) {
      kept.push_back(fields);
    }
  }
  if (kept.empty()) {
    table.eraseFromParent();
  } else {
    table.replaceInitializer(ConstantArray::get(ArrayType::get(kept.front()->getType(), kept.size()), kept));
  }
}

}  // namespace

unit_contents take_annotations(Module& host) {
  unit_contents unit;
  kernel_map kernels = find_kernels(host);
  if (GlobalVariable* table = host.getNamedGlobal("llvm.global.annotations"))
    take_from(*table, unit, kernels);
  // LLVM lists the newest use first.
  for (auto& [entry, kernel] : reverse(kernels)) {
    if (!kernel.slot_calls.empty()) describe_closure(kernel);
    unit.kernels.push_back(std::move(kernel));
  }
  return unit;
}

}  // namespace spoke::plugin
