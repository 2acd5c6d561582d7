#include "plugin/device_module.hpp"

#include "format/device_library.hpp"
#include "format/indirect_calls.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace spoke::plugin {
namespace {

constexpr StringLiteral import_attribute = "spoke-import";
constexpr StringLiteral optional_attribute = "spoke-optional";
constexpr StringLiteral internal_attribute = "spoke-internal";

StringRef callee_name(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr ? call->getCalledOperand()->getName() : "";
}

bool is_instrumentation(const Instruction& instruction) {
  const StringRef name = callee_name(instruction);
  if (name.starts_with("__ubsan_") || name.starts_with("__asan_") || name == "llvm.ubsantrap" ||
      name.starts_with("llvm.instrprof.") || name.starts_with("__cyg_profile_") ||
      name.starts_with("__llvm_profile_") || name == "mcount") {
    return true;
  }
  // At -O0, -fprofile-generate has already become writes to counters.
  return instruction.mayWriteToMemory() && any_of(instruction.operand_values(), [](const Value* operand) {
           return operand->getType()->isPointerTy() &&
                  operand->stripInBoundsOffsets()->getName().starts_with("__profc_");
         });
}

/// Makes the sanitizer check that leads to `handler`, if there is one, always pass.
void bypass(BasicBlock& handler) {
  for (BasicBlock* before : predecessors(&handler)) {
    auto* check = dyn_cast<BranchInst>(before->getTerminator());
    if (check == nullptr || !check->isConditional()) continue;
    Value* condition = check->getCondition();
    check->setCondition(ConstantInt::getBool(handler.getContext(), check->getSuccessor(0) != &handler));
    RecursivelyDeleteTriviallyDeadInstructions(condition);
  }
}

void remove_instrumentation(Function& function) {
  SmallVector<WeakTrackingVH> operands;
  for (Instruction* hook :
       to_vector(make_pointer_range(make_filter_range(instructions(function), is_instrumentation)))) {
    if (callee_name(*hook).contains("ubsan") && !callee_name(*hook).contains("_unreachable"))
      bypass(*hook->getParent());
    append_range(operands, hook->operand_values());
    hook->eraseFromParent();
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(operands);
}

void remove_exception_handling(Function& function) {
  for (BasicBlock& block : function) {
    if (auto* invoke = dyn_cast<InvokeInst>(block.getTerminator())) changeToCall(invoke);
  }
  function.setPersonalityFn(nullptr);
}

/// Keeps the attributes that say what a function does, and drops those that say how to build it for the host.
AttributeList device_attributes(LLVMContext& context, AttributeList host) {
  AttrBuilder kept(context);
  for (const Attribute::AttrKind kind :
       {Attribute::AlwaysInline, Attribute::InlineHint, Attribute::NoInline, Attribute::NoReturn,
        Attribute::Cold, Attribute::Memory, Attribute::MustProgress, Attribute::WillReturn}) {
    if (host.hasFnAttr(kind)) kept.addAttribute(host.getFnAttr(kind));
  }
  // -O0 adds both of these to every function.
  if (host.hasFnAttr(Attribute::OptimizeNone)) kept.removeAttribute(Attribute::NoInline);
  kept.addAttribute(Attribute::NoUnwind);
  return host.removeFnAttributes(context).addFnAttributes(context, kept);
}

/// The section of the variables of a class that holds a member from <spoke/variables.hpp>; otherwise empty.
StringRef marked_section(Type* type) {
  if (!type->isStructTy()) return {};
  for (Type* member : type->subtypes()) {
    const auto* mark = dyn_cast<StructType>(member);
    if (mark == nullptr || !mark->hasName()) continue;
    if (mark->getName() == "struct.spoke::specialised_variable") return format::constant_section;
    if (mark->getName() == "struct.spoke::device_variable") return format::device_section;
    if (mark->getName() == "struct.spoke::work_group_variable") return format::local_section;
  }
  return {};
}

/// A work-group's variable is shared even if it is declared without `static`.
void share_work_group_variables(Function& function) {
  for (Instruction* instruction :
       to_vector(make_pointer_range(make_filter_range(function.getEntryBlock(), IsaPred<AllocaInst>)))) {
    auto* variable = cast<AllocaInst>(instruction);
    Type* type = variable->getAllocatedType();
    if (marked_section(type) != StringRef(format::local_section)) continue;
    for (User* user : make_early_inc_range(variable->users())) {
      if (auto* marker = dyn_cast<LifetimeIntrinsic>(user)) marker->eraseFromParent();
    }
    auto* shared = new GlobalVariable(*function.getParent(), type, false, GlobalValue::InternalLinkage,
                                      Constant::getNullValue(type), "work_group_variable");
    shared->setSection(format::local_section);
    shared->setAlignment(variable->getAlign());
    variable->replaceAllUsesWith(shared);
    variable->eraseFromParent();
  }
}

void make_device_code(Function& function) {
  share_work_group_variables(function);
  remove_exception_handling(function);
  remove_instrumentation(function);
  fold_is_device(function, true);
  removeUnreachableBlocks(function);

  DISubprogram* subprogram = function.getSubprogram();
  function.clearMetadata();
  function.setSubprogram(subprogram);
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallBase>(&instruction);
    if (call == nullptr || call->getIntrinsicID() != Intrinsic::not_intrinsic) continue;
    call->setAttributes(device_attributes(call->getContext(), call->getAttributes()));
  }
}

/// Copies on demand. A global is declared when the copied code names it, and defined only if that mention
/// survives `make_device_code`.
class copier final : ValueMaterializer {
public:
  copier(Module& host, const unit_contents& unit, Module& device) : unit_(unit), device_(device) {
    for (DICompileUnit* original : host.debug_compile_units()) copy_compile_unit(*original);
    if (DICompileUnit* original = untracked_compile_unit(host)) copy_compile_unit(*original);
  }
  copier(const copier&) = delete;
  copier& operator=(const copier&) = delete;
  ~copier() = default;

  Constant* copy_whole(GlobalObject& original) {
    Constant* copy = map(original);
    reach(*copy);
    while (!pending_.empty()) define(*pending_.pop_back_val());
    return copy;
  }

  Function* copy_root(Function& root) {
    auto* copy = cast<Function>(copy_whole(root));
    copy->setLinkage(root.hasWeakAnyLinkage() ? GlobalValue::WeakAnyLinkage
                     : root.isWeakForLinker() ? GlobalValue::WeakODRLinkage
                                              : GlobalValue::ExternalLinkage);
    copy->setDSOLocal(false);
    return copy;
  }

private:
  /// The module's own iterator skips a unit that only tracks locations.
  static DICompileUnit* untracked_compile_unit(Module& host) {
    const NamedMDNode* units = host.getNamedMetadata("llvm.dbg.cu");
    if (units == nullptr || !host.debug_compile_units().empty()) return nullptr;
    return cast<DICompileUnit>(units->getOperand(0));
  }

  /// Without its lists, which name thousands of things that no kernel uses.
  void copy_compile_unit(DICompileUnit& original) {
    DICompileUnit* copy = MDNode::replaceWithDistinct(original.clone());
    copy->replaceEnumTypes({});
    copy->replaceRetainedTypes({});
    copy->replaceGlobalVariables({});
    copy->replaceImportedEntities({});
    copy->replaceMacros({});
    copies_.MD()[&original].reset(copy);
    device_.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(copy);
  }

  Constant* map(Constant& value) { return MapValue(&value, copies_, RF_None, nullptr, this); }

  Value* materialize(Value* value) override {
    if (auto* alias = dyn_cast<GlobalAlias>(value)) return map(*alias->getAliasee());
    auto* original = dyn_cast<GlobalObject>(value);
    if (original == nullptr) return nullptr;
    auto* variable = dyn_cast<GlobalVariable>(original);
    GlobalObject* copy = variable != nullptr ? declare_variable(*variable) : declare_function(*original);
    originals_[copy] = original;
    return copy;
  }

  GlobalObject* declare_function(GlobalObject& original) {
    Function* copy = Function::Create(cast<FunctionType>(original.getValueType()),
                                      GlobalValue::ExternalLinkage, original.getName(), device_);
    if (auto* function = dyn_cast<Function>(&original); function != nullptr && !copy->isIntrinsic()) {
      copy_attributes(*function, *copy);
      if (is_contained(unit_.imports, function)) copy->addFnAttr(import_attribute);
    }
    return copy;
  }

  static void copy_attributes(const Function& original, Function& copy) {
    copy.setAttributes(device_attributes(copy.getContext(), original.getAttributes()));
    copy.setCallingConv(original.getCallingConv());
    const bool is_c_library = original.isDeclarationForLinker() &&
                              !format::is_device_builtin(copy.getName()) &&
                              format::is_in_device_library(copy.getName());
    if (!is_c_library) copy.setConvergent();
    if (original.hasLocalLinkage()) copy.addFnAttr(internal_attribute);
  }

  GlobalObject* declare_variable(GlobalVariable& original) {
    auto* copy = new GlobalVariable(device_, original.getValueType(), original.isConstant(),
                                    GlobalValue::ExternalLinkage, nullptr, original.getName(), nullptr,
                                    original.getThreadLocalMode());
    copy->setAlignment(original.getAlign());
    copy->setUnnamedAddr(original.getUnnamedAddr());
    copy->setSection(is_contained(unit_.local_variables, &original)
                         ? StringRef(format::local_section)
                         : marked_section(original.getValueType()));
    return copy;
  }

  void reach(Constant& value) {
    if (isa<ConstantData>(value) || !reached_.insert(&value).second) return;
    if (auto* global = dyn_cast<GlobalObject>(&value)) {
      pending_.push_back(global);
    } else {
      reach_operands(value);
    }
  }

  void reach_operands(User& user) {
    for (Value* operand : user.operand_values()) {
      if (auto* constant = dyn_cast<Constant>(operand)) reach(*constant);
    }
  }

  void define(GlobalObject& copy) {
    GlobalObject* original = originals_.lookup(&copy);
    // A work-group's or a device's variable needs nothing from its definition.
    const bool is_storage = copy.hasSection() && copy.getSection() != StringRef(format::constant_section);
    if (original == nullptr || (original->isDeclaration() && !is_storage)) return;
    if (auto* function = dyn_cast<Function>(original)) define_function(*function, cast<Function>(copy));
    if (auto* variable = dyn_cast<GlobalVariable>(original))
      define_variable(*variable, cast<GlobalVariable>(copy));
  }

  void define_function(Function& original, Function& copy) {
    // The C library's inline definitions, such as putchar's, use the host's own state.
    if (original.hasAvailableExternallyLinkage() && format::is_in_device_library(original.getName())) return;
    for (auto [from, to] : zip(original.args(), copy.args())) copies_[&from] = &to;
    SmallVector<ReturnInst*> returns;
    CloneFunctionInto(&copy, &original, copies_, CloneFunctionChangeType::ClonedModule, returns, "", nullptr,
                      nullptr, this);
    copy.setLinkage(GlobalValue::InternalLinkage);
    copy.setSection("");
    copy_attributes(original, copy);
    make_device_code(copy);
    for (Instruction& instruction : instructions(copy)) reach_operands(instruction);
  }

  void define_variable(GlobalVariable& original, GlobalVariable& copy) {
    if (copy.hasSection()) {
      // Units that share an inline function or a variable must also share the device's.
      copy.setLinkage(original.hasLocalLinkage() ? GlobalValue::InternalLinkage
                                                 : GlobalValue::LinkOnceODRLinkage);
      const bool has_default = copy.getSection() == StringRef(format::constant_section);
      copy.setInitializer(has_default ? map(*original.getInitializer())
                                      : Constant::getNullValue(copy.getValueType()));
      // Nothing may take the default for the value, until codegen knows the launch.
      copy.setConstant(false);
      reach(*copy.getInitializer());
    } else if (original.isConstant() && !original.isThreadLocal()) {
      copy.setLinkage(GlobalValue::InternalLinkage);
      copy.setInitializer(map(*original.getInitializer()));
      reach(*copy.getInitializer());
    }
  }

  const unit_contents& unit_;
  Module& device_;
  ValueToValueMapTy copies_;
  DenseMap<GlobalObject*, GlobalObject*> originals_;
  SmallPtrSet<Constant*, 32> reached_;
  SmallVector<GlobalObject*> pending_;
};

/// Constructors and destructors have two symbols for one function.
void export_aliases(Module& host, Function& original, Function& copy, device_module& device) {
  for (const GlobalAlias& alias : host.aliases()) {
    if (alias.getAliaseeObject() != &original || alias.hasLocalLinkage()) continue;
    ValueToValueMapTy copied;
    device.exports.emplace_back(CloneFunction(&copy, copied))->setName(alias.getName());
  }
}

/// The virtual tables that list a function, or list such tables.
void find_tables(Constant& listed, SetVector<GlobalVariable*>& tables) {
  for (User* user : listed.users()) {
    auto* table = dyn_cast<GlobalVariable>(user);
    const bool goes_on = table != nullptr ? is_type_table(*table) && tables.insert(table)
                                          : isa<Constant>(user) && !isa<Function>(user);
    if (goes_on) find_tables(cast<Constant>(*user), tables);
  }
}

/// A class's table is defined in one unit, and kernels of others may construct objects of the class.
void export_tables(const unit_contents& unit, copier& copy, Module& device) {
  SetVector<GlobalVariable*> tables;
  for (Function* function : unit.exports) find_tables(*function, tables);
  for (GlobalVariable* table : tables) {
    if (table->isDiscardableIfUnused()) continue;
    Function* getter =
        Function::Create(FunctionType::get(table->getType(), false), GlobalValue::ExternalLinkage,
                         StringRef(format::table_prefix) + table->getName(), device);
    IRBuilder<>(BasicBlock::Create(device.getContext(), "", getter)).CreateRet(copy.copy_whole(*table));
  }
}

}  // namespace

device_module copy_device_code(Module& host, const unit_contents& unit) {
  device_module device;
  // Without its folder, so that where a program is built does not change its kernels.
  device.code = std::make_unique<Module>(sys::path::filename(host.getSourceFileName()), host.getContext());
  device.code->setTargetTriple(host.getTargetTriple());
  device.code->setDataLayout(host.getDataLayout());
  for (const StringRef name : {"Debug Info Version", "Dwarf Version"}) {
    if (Metadata* flag = host.getModuleFlag(name)) device.code->addModuleFlag(Module::Max, name, flag);
  }
  copier copy(host, unit, *device.code);
  for (const host_kernel& kernel : unit.kernels) device.entries.push_back(copy.copy_root(*kernel.entry));
  for (Function* function : unit.exports) {
    Function* exported = device.exports.emplace_back(copy.copy_root(*function));
    if (!is_contained(unit.demanded, function)) exported->addFnAttr(optional_attribute);
    export_aliases(host, *function, *exported, device);
  }
  export_tables(unit, copy, *device.code);
  return device;
}

bool is_import(const Function& function) { return function.hasFnAttribute(import_attribute); }

bool is_optional(const Function& function) { return function.hasFnAttribute(optional_attribute); }

bool was_internal(const Function& function) { return function.hasFnAttribute(internal_attribute); }

bool is_type_table(const GlobalValue& value) {
  return value.getName().starts_with("_ZT") && isa<GlobalVariable>(value) && !value.isThreadLocal();
}

void fold_is_device(Function& function, bool value) {
  SmallVector<Instruction*> tests;
  for (Instruction& instruction : instructions(function)) {
    if (callee_name(instruction) == "__spoke_is_device") tests.push_back(&instruction);
  }
  if (tests.empty()) return;
  for (Instruction* test : tests) {
    const WeakVH survivor(test);
    replaceAndRecursivelySimplify(test, ConstantInt::getBool(function.getContext(), value));
    if (survivor != nullptr) test->eraseFromParent();
  }
  removeUnreachableBlocks(function);
}

void drop_unreached(device_module& device, Module& host) {
  drop_dead_globals(*device.code);
  for (GlobalVariable& variable : device.code->globals()) {
    if (variable.hasSection() && variable.getSection() != StringRef(format::local_section))
      device.variables.push_back({&variable, host.getNamedGlobal(variable.getName())});
  }
}

std::string bitcode_of(const Module& module) {
  std::string bytes;
  raw_string_ostream out(bytes);
  WriteBitcodeToFile(module, out);
  return bytes;
}

void drop_dead_globals(Module& module) {
  ModuleAnalysisManager unused;
  GlobalDCEPass().run(module, unused);
}

}  // namespace spoke::plugin
