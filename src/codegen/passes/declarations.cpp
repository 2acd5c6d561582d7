#include "codegen/passes/declarations.hpp"

#include "codegen/core/functions.hpp"

#include <spoke/builtins.hpp>
#include <spoke/kernel.hpp>

#include "codegen/core/builtins.hpp"
#include "codegen/core/private_files.hpp"
#include "codegen/passes/load.hpp"
#include "format/device_library.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/ModRef.h>

namespace spoke::codegen {
namespace {

using llvm::Attribute;
using llvm::MemoryEffects;

bool is_real_function(std::string_view name) { return llvm::is_contained(format::real_functions, name); }

/// The name of the `double` function, for either precision.
llvm::StringRef maths_name(llvm::StringRef symbol) {
  if (!is_real_function(symbol)) symbol.consume_back("f");
  return symbol;
}

llvm::Intrinsic::ID exact_intrinsic(llvm::StringRef symbol) {
  namespace id = llvm::Intrinsic;
  return llvm::StringSwitch<id::ID>(maths_name(symbol))
      .Case("ceil", id::ceil)
      .Case("copysign", id::copysign)
      .Case("fabs", id::fabs)
      .Case("floor", id::floor)
      .Case("fma", id::fma)
      .Case("fmax", id::maxnum)
      .Case("fmin", id::minnum)
      .Cases({"nearbyint", "rint"}, id::rint)
      .Case("round", id::round)
      .Case("sqrt", id::sqrt)
      .Case("trunc", id::trunc)
      .Default(id::not_intrinsic);
}

void make_pure(llvm::Function& function) {
  function.setDoesNotAccessMemory();
  function.setNoSync();
  function.addFnAttr(Attribute::Speculatable);
}

void describe_builtin(llvm::Function& function, builtin which) {
  const auto returns_aligned = [&](std::size_t alignment) {
    function.addRetAttr(Attribute::NonNull);
    function.addRetAttr(Attribute::getWithAlignment(function.getContext(), llvm::Align(alignment)));
  };
  const auto keeps_no_copy = [&](unsigned parameter) {
    function.addParamAttr(parameter,
                          Attribute::getWithCaptureInfo(function.getContext(), llvm::CaptureInfo::none()));
  };
  switch (which) {
    case builtin::group_barrier:
    case builtin::segment_barrier:
    case builtin::sub_group_barrier: return function.setConvergent();
    case builtin::fence: return;
    case builtin::shuffle32:
    case builtin::shuffle64:
    case builtin::segment_shuffle:
    case builtin::ballot64: function.setOnlyAccessesInaccessibleMemory(); return function.setConvergent();
    case builtin::atomic32:
    case builtin::atomic64: return keeps_no_copy(1);
    case builtin::compare_exchange32:
    case builtin::compare_exchange64: return keeps_no_copy(0);
    case builtin::dynamic_local: returns_aligned(local_memory_alignment); break;
    case builtin::workspace: returns_aligned(workspace_zeroed_bytes); break;
    default: break;
  }
  make_pure(function);
}

/// What the host's headers and flags said of a function, such as `convergent` or `nobuiltin`, does not hold
/// here.
void forget_attributes(llvm::Function& function) {
  llvm::LLVMContext& context = function.getContext();
  function.setAttributes(function.getAttributes().removeFnAttributes(context));
  function.setDoesNotThrow();
  function.setDoesNotFreeMemory();
  for (llvm::CallInst* call : calls_to(*function.getParent(), function.getName())) {
    call->setAttributes(call->getAttributes().removeFnAttributes(context));
  }
}

void lower_memory_functions(llvm::Module& module) {
  for (const llvm::StringRef symbol : {"memcpy", "memmove", "memset"}) {
    replace_calls(module, symbol, [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
      llvm::Value* to = call.getArgOperand(0);
      llvm::Value* from = call.getArgOperand(1);
      llvm::Value* bytes = call.getArgOperand(2);
      if (symbol == "memcpy") builder.CreateMemCpy(to, {}, from, {}, bytes);
      if (symbol == "memmove") builder.CreateMemMove(to, {}, from, {}, bytes);
      if (symbol == "memset")
        builder.CreateMemSet(to, builder.CreateTrunc(from, builder.getInt8Ty()), bytes, {});
      return to;
    });
  }
}

void lower_checked_printf(llvm::Module& module) {
  replace_calls(module, "__printf_chk", [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
    auto* type = llvm::FunctionType::get(call.getType(), builder.getPtrTy(), true);
    return builder.CreateCall(module.getOrInsertFunction("printf", type),
                              llvm::SmallVector<llvm::Value*>(llvm::drop_begin(call.args())));
  });
}

/// Clang writes some functions with two results as intrinsics, which not every target has.
void call_library_for_pairs(kernel_module& kernel) {
  for (llvm::Function& function : *kernel.module) {
    const llvm::Intrinsic::ID id = function.getIntrinsicID();
    if (id != llvm::Intrinsic::frexp && id != llvm::Intrinsic::modf && id != llvm::Intrinsic::sincos)
      continue;
    llvm::Type* number = function.getArg(0)->getType();
    if (!number->isFloatTy() && !number->isDoubleTy()) continue;
    const std::string symbol =
        llvm::Intrinsic::getBaseName(id).split('.').second.str() + (number->isFloatTy() ? "f" : "");

    replace_calls(*kernel.module, function.getName(), [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
      auto* pair = llvm::IRBuilder<>(&call.getFunction()->front().front()).CreateAlloca(call.getType());
      llvm::Value* second = builder.CreateStructGEP(call.getType(), pair, 1);
      llvm::Value* x = call.getArgOperand(0);
      llvm::Type* pointer = builder.getPtrTy();
      if (id == llvm::Intrinsic::sincos) {
        builder.CreateCall(
            kernel.module->getOrInsertFunction(symbol, builder.getVoidTy(), number, pointer, pointer),
            {x, pair, second});
      } else {
        builder.CreateStore(
            builder.CreateCall(kernel.module->getOrInsertFunction(symbol, number, number, pointer),
                               {x, second}),
            pair);
      }
      return builder.CreateLoad(call.getType(), pair);
    });
  }
}

}  // namespace

void describe_declarations(kernel_module& kernel) {
  lower_memory_functions(*kernel.module);
  lower_checked_printf(*kernel.module);
  for (llvm::Function& function : *kernel.module) {
    if (!function.isDeclaration() || function.isIntrinsic() || function.use_empty()) continue;
    const llvm::StringRef symbol = function.getName();
    forget_attributes(function);

    if (symbol == "abort" || symbol == "__assert_fail") {
      function.setDoesNotReturn();
      function.addFnAttr(Attribute::Cold);
      continue;
    }
    function.setWillReturn();
    if (const std::optional<builtin> which = builtin_of(function)) {
      describe_builtin(function, *which);
    } else if (const llvm::Intrinsic::ID id = exact_intrinsic(symbol)) {
      replace_calls(*kernel.module, symbol, [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
        return builder.CreateIntrinsic(id, call.getType(), llvm::SmallVector<llvm::Value*>(call.args()),
                                       &call);
      });
    } else if (symbol == "remquo" || symbol == "remquof") {
      function.setMemoryEffects(MemoryEffects::argMemOnly(llvm::ModRefInfo::Mod));
    } else if (is_real_function(maths_name(symbol))) {
      function.setDoesNotAccessMemory();
      function.setNoSync();
    } else if (symbol == "printf") {
      function.setMemoryEffects(MemoryEffects::argMemOnly(llvm::ModRefInfo::Ref) |
                                MemoryEffects::inaccessibleMemOnly());
    } else {
      kernel.refuse(
          "it calls " + llvm::demangle(symbol) +
              ", which is not device code; define it in this translation unit, or mark it SYCL_EXTERNAL",
          llvm::dyn_cast<llvm::Instruction>(function.user_back()));
    }
  }
  // LLVM would otherwise rewrite calls and loops in terms of these.
  for (const char* absent : {"printf", "puts", "putchar", "strlen", "bcmp", "memcmp", "sincos", "sincosf"}) {
    for (llvm::Function* function : defined_functions(*kernel.module))
      function->addFnAttr(std::string("no-builtin-") + absent);
  }
}

void drop_subscripts(kernel_module& kernel) {
  replace_calls(*kernel.module, builtin::subscript,
                [](llvm::IRBuilder<>&, llvm::CallInst& call) { return call.getArgOperand(0); });
}

void widen_segments(kernel_module& kernel) {
  const auto call_instead = [&](builtin from, builtin to, auto arguments_of) {
    replace_calls(*kernel.module, from, [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
      const llvm::SmallVector<llvm::Value*> arguments = arguments_of(builder, call);
      auto* type = llvm::FunctionType::get(
          call.getType(), llvm::SmallVector<llvm::Type*>(arguments.size(), builder.getInt32Ty()), false);
      llvm::FunctionCallee callee = kernel.module->getOrInsertFunction(symbol_of(to), type);
      return builder.CreateCall(callee, arguments);
    });
  };
  using values = llvm::SmallVector<llvm::Value*>;
  call_instead(builtin::segment_shuffle, builtin::shuffle32,
               [](llvm::IRBuilder<>&, llvm::CallInst& call) { return values(llvm::drop_end(call.args())); });
  call_instead(builtin::segment_barrier, builtin::sub_group_barrier,
               [](llvm::IRBuilder<>& builder, llvm::CallInst&) {
                 return values{builder.getInt32(static_cast<int>(scope::sub_group))};
               });
}

void fix_architecture(kernel_module& kernel) {
  format::target imitated = kernel.job.target;
  if (!kernel.job.variant.arithmetic.empty()) imitated.processor = kernel.job.variant.arithmetic;
  replace_calls(*kernel.module, "__spoke_architecture", [&](llvm::IRBuilder<>& builder, llvm::CallInst&) {
    return builder.getInt32(format::architecture_number(imitated));
  });
}

void link_device_library(kernel_module& kernel) {
  call_library_for_pairs(kernel);
  link_library(kernel, private_file("device_library.bc"));
}

}  // namespace spoke::codegen
