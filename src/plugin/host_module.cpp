#include "plugin/host_module.hpp"

#include "format/device_library.hpp"
#include "ir/inline_ptx.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <bit>

using namespace llvm;

namespace spoke::plugin {
namespace {

/// Programs may use priorities from 101 up, and may launch kernels from any constructor or destructor.
constexpr int registration_priority = 100;

GlobalVariable* add_variable(Module& host, Constant* value, const Twine& name) {
  return new GlobalVariable(host, value->getType(), false, GlobalValue::InternalLinkage, value, name);
}

GlobalVariable* add_image_bytes(Module& host, std::string_view image) {
  GlobalVariable* bytes =
      add_variable(host, ConstantDataArray::getString(host.getContext(), image, false), "spoke.image");
  bytes->setConstant(true);
  bytes->setSection(format::image_section);
  // Images lie end to end in their section, so neither alignment nor a sanitizer may pad them.
  bytes->setAlignment(Align(1));
  bytes->setNoSanitizeMetadata();
  return bytes;
}

GlobalVariable* add_variable_records(Module& host, const device_module& device) {
  IRBuilder<> builder(host.getContext());
  SmallVector<Constant*> records;
  for (const auto& [copy, original] : device.variables) {
    records.push_back(ConstantStruct::getAnon(
        {builder.CreateGlobalString(copy->getName(), "", 0, &host), original,
         builder.getInt64(host.getDataLayout().getTypeAllocSize(original->getValueType()))}));
  }
  return add_variable(host, ConstantStruct::getAnon(host.getContext(), records), "spoke.variables");
}

/// Makes a function that calls the runtime's `hook`.
Function* add_hook_caller(Module& host, StringRef hook, ArrayRef<Value*> arguments) {
  IRBuilder<> builder(host.getContext());
  Function* caller = Function::createWithDefaultAttr(FunctionType::get(builder.getVoidTy(), false),
                                                     GlobalValue::InternalLinkage, 0, hook + ".unit", &host);
  caller->setDoesNotThrow();
  builder.SetInsertPoint(BasicBlock::Create(host.getContext(), "", caller));
  const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  builder.CreateCall(host.getOrInsertFunction(hook, FunctionType::get(builder.getVoidTy(), types, false)),
                     arguments);
  builder.CreateRetVoid();
  return caller;
}

/// Naming the imports also makes the linker find their units, and so their images.
SmallVector<Constant*> symbol_records(Module& host, const unit_contents& unit, const device_module& device) {
  IRBuilder<> builder(host.getContext());
  Constant* none = ConstantPointerNull::get(builder.getPtrTy());
  SmallVector<Constant*> symbols;
  const auto add = [&](const Function& function, Constant* own, Constant* resolved) {
    symbols.push_back(ConstantStruct::getAnon(
        {builder.CreateGlobalString(function.getName(), "", 0, &host), own, resolved}));
  };
  for (const Function& function : *device.code) {
    if (is_import(function))
      add(function, none,
          cast<Constant>(
              host.getOrInsertFunction(function.getName(), function.getFunctionType()).getCallee()));
  }
  for (Function* function : unit.exports) {
    if (function->isWeakForLinker()) {
      add(*function, none, function);
    } else {
      add(*function, GlobalAlias::create(GlobalValue::PrivateLinkage, "spoke.own", function),
          function->hasHiddenVisibility() ? none : function);
    }
  }
  return symbols;
}

void replace_call(CallBase* call, Value* result) {
  if (auto* invoke = dyn_cast<InvokeInst>(call)) call = changeToCall(invoke);
  call->replaceAllUsesWith(result);
  call->eraseFromParent();
}

}  // namespace

void embed_image(Module& host, const unit_contents& unit, const device_module& device,
                 std::string_view image) {
  IRBuilder<> builder(host.getContext());
  Constant* no_state = ConstantPointerNull::get(builder.getPtrTy());
  // It points at the record, and the record at it, so its value comes later.
  GlobalVariable* slots = add_variable(host, no_state, "spoke.kernel_slots");

  const SmallVector<Constant*> symbols = symbol_records(host, unit, device);
  const SmallVector<Constant*> fields{
      add_image_bytes(host, image),
      builder.getInt64(image.size()),
      no_state,
      slots,
      builder.getInt64(unit.kernels.size()),
      add_variable_records(host, device),
      builder.getInt64(device.variables.size()),
      add_variable(host, ConstantStruct::getAnon(host.getContext(), symbols), "spoke.symbols"),
      builder.getInt64(symbols.size())};
  GlobalVariable* record = add_variable(host, ConstantStruct::getAnon(fields), "spoke.image_record");
  // The sizes travel in one register.
  Value* sizes = builder.getInt64(std::bit_cast<std::uint64_t>(record_sizes{}));
  appendToGlobalCtors(host, add_hook_caller(host, "__spoke_register_unit", {record, sizes}),
                      registration_priority);
  appendToGlobalDtors(host, add_hook_caller(host, "__spoke_unregister_image", {record}),
                      registration_priority);

  SmallVector<Constant*> slot_values;
  for (auto [index, kernel] : enumerate(unit.kernels)) {
    auto* anchor = cast<Constant>(kernel.slot_calls.front()->getArgOperand(4));
    slot_values.push_back(ConstantStruct::getAnon({record, builder.getInt64(index), no_state, anchor}));
    Value* slot = builder.CreateConstGEP1_64(slot_values.back()->getType(), slots, index);
    for (CallBase* call : kernel.slot_calls) replace_call(call, slot);
  }
  slots->replaceInitializer(ConstantStruct::getAnon(host.getContext(), slot_values));
}

bool fold_is_device_on_host(Module& host) {
  Function* test = host.getFunction("__spoke_is_device");
  if (test == nullptr) return false;
  SetVector<Function*> callers;
  for (User* user : test->users()) {
    if (auto* call = dyn_cast<CallBase>(user)) callers.insert(call->getFunction());
  }
  for (Function* caller : callers) fold_is_device(*caller, false);
  return true;
}

void drop_inline_ptx(Module& host) {
  for (Function& function : host) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (!ir::is_inline_ptx(instruction)) continue;
      IRBuilder<>(&instruction)
          .CreateCall(host.getOrInsertFunction("__spoke_inline_ptx", Type::getVoidTy(host.getContext())));
      instruction.replaceAllUsesWith(PoisonValue::get(instruction.getType()));
      instruction.eraseFromParent();
    }
  }
}

void define_builtins_for_host(Module& host) {
  IRBuilder<> builder(host.getContext());
  for (Function& builtin : host) {
    if (!builtin.isDeclaration() || builtin.use_empty() || !format::is_device_builtin(builtin.getName()))
      continue;
    const std::string message = ("spoke: host code called " + builtin.getName() +
                                 ", which works only inside a kernel; move the call into a kernel\n")
                                    .str();
    builtin.setLinkage(GlobalValue::InternalLinkage);
    builtin.clearMetadata();
    builtin.addFnAttr(Attribute::Cold);
    builder.SetInsertPoint(BasicBlock::Create(host.getContext(), "", &builtin));
    const FunctionCallee write = host.getOrInsertFunction("write", builder.getInt64Ty(), builder.getInt32Ty(),
                                                          builder.getPtrTy(), builder.getInt64Ty());
    constexpr unsigned standard_error = 2;
    builder.CreateCall(write, {builder.getInt32(standard_error), builder.CreateGlobalString(message),
                               builder.getInt64(message.size())});
    builder.CreateCall(host.getOrInsertFunction("abort", builder.getVoidTy()));
    builder.CreateUnreachable();
  }
}

}  // namespace spoke::plugin
