#include "plugin/device_pass_module.hpp"

#include "format/indirect_calls.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace spoke::plugin {
namespace {

void adapt(Function& entry, const entry_adapter& adapter) {
  entry.setName(adapter.moves ? adapter.symbol + ".body" : adapter.symbol);
  if (!adapter.moves) return;
  entry.setLinkage(GlobalValue::InternalLinkage);
  Function* outer = Function::Create(entry.getFunctionType(), GlobalValue::ExternalLinkage, adapter.symbol,
                                     entry.getParent());
  outer->setAttributes(entry.getAttributes());
  IRBuilder<> builder(BasicBlock::Create(entry.getContext(), "", outer));
  AllocaInst* closure = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), adapter.closure_bytes));
  closure->setAlignment(Align(adapter.closure_alignment));
  for (const byte_move& move : *adapter.moves) {
    builder.CreateMemCpy(
        builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), closure, move.device_offset), Align(1),
        builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), outer->getArg(0), move.host_offset), Align(1),
        move.bytes);
  }
  builder.CreateCall(&entry, closure);
  builder.CreateRetVoid();
}

/// Other units find an export through the host's symbol for it.
Function* host_function_for(Module& host, const Function& exported) {
  auto* function = cast<Function>(host.getOrInsertFunction(exported.getName(), exported.getFunctionType())
                                      .getCallee()
                                      ->stripPointerCastsAndAliases());
  if (!function->isDeclaration()) return function;
  function->setLinkage(GlobalValue::WeakAnyLinkage);
  function->clearMetadata();
  IRBuilder<> builder(BasicBlock::Create(host.getContext(), "", function));
  builder.CreateIntrinsic(Intrinsic::trap, {});
  builder.CreateUnreachable();
  return function;
}

/// The runtime knows a variable by the address of the host's object.
void give_host_object(Module& host, GlobalVariable& variable) {
  if (!variable.hasSection() || variable.getSection() == StringRef(format::local_section) ||
      host.getNamedGlobal(variable.getName()) != nullptr)
    return;
  const bool has_value = variable.hasInitializer() && !variable.getInitializer()->needsRelocation();
  auto* object = new GlobalVariable(host, variable.getValueType(), false, variable.getLinkage(), nullptr,
                                    variable.getName());
  if (variable.hasInitializer())
    object->setInitializer(has_value ? variable.getInitializer()
                                     : Constant::getNullValue(variable.getValueType()));
  object->setAlignment(variable.getAlign());
}

}  // namespace

std::string pack_device_pass(Module& whole, const std::vector<entry_adapter>& adapters) {
  unit_contents unit = take_annotations(whole);
  llvm::erase_if(unit.kernels, [](const host_kernel& kernel) { return kernel.description.symbol.empty(); });
  const device_module device = copy_device_code(whole, unit);
  StringMap<Function*> entries;
  for (auto [kernel, entry] : zip(unit.kernels, device.entries)) entries[kernel.description.symbol] = entry;
  for (const entry_adapter& adapter : adapters) adapt(*entries.at(adapter.symbol), adapter);
  return bitcode_of(*device.code);
}

device_module unpack_device_pass(Module& host, unit_contents& unit) {
  device_module device;
  device.code = cantFail(parseBitcodeFile({*unit.device_pass, "the device pass"}, host.getContext()));
  unit.exports.clear();
  for (Function& function : *device.code) {
    if (function.getName().starts_with("spoke.entry.")) {
      function.setLinkage(GlobalValue::InternalLinkage);
    } else if (!function.isDeclaration() && !function.hasLocalLinkage() &&
               !function.getName().starts_with(format::table_prefix)) {
      device.exports.push_back(&function);
      unit.exports.push_back(host_function_for(host, function));
    }
  }
  for (const host_kernel& kernel : unit.kernels) {
    Function* entry = device.entries.emplace_back(device.code->getFunction(kernel.description.symbol));
    entry->setName(kernel.entry->getName());
    entry->setLinkage(kernel.entry->isWeakForLinker() ? GlobalValue::WeakODRLinkage
                                                      : GlobalValue::ExternalLinkage);
    entry->setDSOLocal(false);
  }
  for (GlobalVariable& variable : device.code->globals()) give_host_object(host, variable);
  return device;
}

}  // namespace spoke::plugin
