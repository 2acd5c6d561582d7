#include "codegen/passes/load.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/errors.hpp"
#include "format/indirect_calls.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>

namespace spoke::codegen {
namespace {

/// Function bodies are read only when the linker asks for them.
std::unique_ptr<llvm::Module> open_lazily(kernel_module& kernel, llvm::StringRef bitcode,
                                          llvm::StringRef what) {
  return value_or_refuse(llvm::getLazyBitcodeModule({bitcode, what}, kernel.context), "read " + what);
}

std::string name_in_unit(llvm::StringRef symbol, std::uint32_t unit) {
  return (symbol + ".unit" + llvm::Twine(unit)).str();
}

/// Gives each import the name of its definition, and each definition a name that no other unit has: hidden
/// functions of different libraries may share one.
std::unique_ptr<llvm::Module> open_unit(kernel_module& kernel, std::uint32_t number) {
  auto unit = number == 0 && kernel.home.module
                  ? std::move(kernel.home.module)
                  : open_lazily(kernel, kernel.job.bitcode[number], "a unit's device code");
  if (kernel.job.bindings.empty()) return unit;
  for (llvm::Function& function : *unit) {
    const auto bound = llvm::find_if(kernel.job.bindings, [&](const format::binding& one) {
      return one.unit == number && one.symbol == function.getName();
    });
    const bool is_bound = bound != kernel.job.bindings.end();
    const bool is_export = !function.isDeclaration() && !function.hasLocalLinkage() &&
                           (number != 0 || function.getName() != kernel.job.kernel.symbol);
    if (!is_bound && !is_export) continue;
    const std::uint32_t definer = is_bound ? bound->definer : number;
    if (definer != number) function.deleteBody();
    function.setName(name_in_unit(function.getName(), definer));
  }
  return unit;
}

void link_from(kernel_module& kernel, std::unique_ptr<llvm::Module> source) {
  const std::string what = source->getModuleIdentifier();
  source->setTargetTriple(kernel.module->getTargetTriple());
  source->setDataLayout(kernel.module->getDataLayout());
  if (llvm::Linker::linkModules(*kernel.module, std::move(source), llvm::Linker::LinkOnlyNeeded)) {
    kernel.refuse("cannot link " + what);
  }
}

/// A unit may be linked several times, and must not bring a second copy of a specialisation constant or of a
/// variable. The plugin has given those that are internal names of their own.
void link_unit(kernel_module& kernel, std::unique_ptr<llvm::Module> unit) {
  for (llvm::GlobalVariable& variable : unit->globals()) {
    if (variable.hasSection() && variable.hasLocalLinkage())
      variable.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  }
  link_from(kernel, std::move(unit));
}

bool can_define_any(const llvm::Module& source, const llvm::Module& module) {
  return llvm::any_of(module.global_values(), [&](const llvm::GlobalValue& wanted) {
    const llvm::GlobalValue* offered = source.getNamedValue(wanted.getName());
    return wanted.isDeclaration() && offered && !offered->isDeclaration() && !offered->hasLocalLinkage();
  });
}

void internalise(kernel_module& kernel) {
  for (llvm::GlobalValue& value : kernel.module->global_values()) {
    if (value.isDeclaration()) continue;
    const auto* function = llvm::dyn_cast<llvm::Function>(&value);
    const bool is_entry = function && (function == kernel.entry || function->hasKernelCallingConv());
    value.setLinkage(is_entry ? llvm::GlobalValue::ExternalLinkage : llvm::GlobalValue::InternalLinkage);
    if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(&value)) object->setComdat(nullptr);
  }
  kernel.module->getComdatSymbolTable().clear();
}

/// Links until no unit has anything more to give, since units may import from each other in a circle.
void link_imports(kernel_module& kernel) {
  if (kernel.job.bitcode.size() == 1) return;
  for (bool progress = true; progress;) {
    progress = false;
    for (std::uint32_t number = 0; number < kernel.job.bitcode.size(); ++number) {
      auto unit = open_unit(kernel, number);
      if (!can_define_any(*unit, *kernel.module)) continue;
      link_unit(kernel, std::move(unit));
      progress = true;
    }
  }
}

/// In the images of format version 1, a ballot has 32 bits.
void widen_ballots(llvm::Module& module) {
  replace_calls(module, "__spoke_ballot", [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
    const llvm::FunctionCallee wide =
        module.getOrInsertFunction(symbol_of(builtin::ballot64), builder.getInt64Ty(), builder.getInt1Ty());
    return builder.CreateTrunc(builder.CreateCall(wide, call.getArgOperand(0)), call.getType());
  });
}

}  // namespace

void load_kernel(kernel_module& kernel) {
  const std::string& symbol = kernel.job.kernel.symbol;
  if (kernel.job.bitcode.empty()) kernel.refuse("the job has no bitcode");
  auto unit = open_unit(kernel, 0);
  llvm::Function* entry = unit->getFunction(symbol);
  if (!entry || entry->isDeclaration()) kernel.refuse("its unit does not define " + symbol);
  entry->setLinkage(llvm::GlobalValue::ExternalLinkage);

  kernel.module = std::make_unique<llvm::Module>("kernel", kernel.context);
  kernel.module->setTargetTriple(unit->getTargetTriple());
  kernel.module->setDataLayout(unit->getDataLayout());
  kernel.module->getOrInsertFunction(symbol, entry->getFunctionType());
  // No code names these yet, and the linker brings only what is declared.
  for (const format::binding& bound : kernel.job.bindings) {
    if (bound.symbol.starts_with(format::callee_prefix))
      kernel.module->getOrInsertFunction(name_in_unit(bound.symbol, bound.definer), entry->getFunctionType());
  }
  link_unit(kernel, std::move(unit));
  link_imports(kernel);
  widen_ballots(*kernel.module);

  kernel.entry = kernel.module->getFunction(symbol);
  internalise(kernel);
}

void link_library(kernel_module& kernel, const std::string& path) {
  const auto file =
      value_or_refuse(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)), "open " + path);
  auto library = open_lazily(kernel, file->getBuffer(), path);
  if (!can_define_any(*library, *kernel.module)) return;
  link_from(kernel, std::move(library));
  internalise(kernel);
}

}  // namespace spoke::codegen
