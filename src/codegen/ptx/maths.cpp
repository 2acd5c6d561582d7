#include "codegen/ptx/maths.hpp"

#include "codegen/core/functions.hpp"

#include <spoke/builtins.hpp>

#include "codegen/core/builtins.hpp"
#include "codegen/core/private_files.hpp"
#include "codegen/passes/floating_point.hpp"
#include "codegen/passes/load.hpp"
#include "codegen/ptx/constant_arguments.hpp"
#include "codegen/ptx/machine.hpp"
#include "codegen/ptx/private_arrays.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/ValueMap.h>
#include <llvm/Support/FileSystem.h>

#include <cstdlib>

namespace spoke::codegen::ptx {
namespace {

using llvm::CallInst;
using llvm::Instruction;
using llvm::StringRef;
using llvm::Value;
using builder_type = llvm::IRBuilder<>;

/// Starts the names of a sine and a cosine that are computed together, even if only one of them is left.
constexpr llvm::StringLiteral paired = "paired_";

/// The first argument decides the precision.
CallInst* call_libdevice(builder_type& builder, const llvm::Twine& name, llvm::Type* result,
                         llvm::ArrayRef<Value*> arguments) {
  llvm::SmallVector<llvm::Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  const std::string symbol = ("__nv_" + name + (types[0]->isFloatTy() ? "f" : "")).str();
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(symbol, llvm::FunctionType::get(result, types, false)),
                            arguments);
}

void lower_function(Instruction& instruction, StringRef name) {
  builder_type builder(&instruction);
  // libdevice has no half precision.
  const auto widened = [&](llvm::Type* type) { return type->is16bitFPTy() ? builder.getFloatTy() : type; };
  llvm::SmallVector<Value*> arguments;
  // A call's last operand is the function.
  for (Value* argument : llvm::drop_end(instruction.operands(), llvm::isa<CallInst>(instruction) ? 1 : 0)) {
    arguments.push_back(
        argument->getType()->is16bitFPTy() ? builder.CreateFPExt(argument, builder.getFloatTy()) : argument);
  }
  Value* result = call_libdevice(builder, name, widened(instruction.getType()), arguments);
  if (instruction.getType()->is16bitFPTy()) result = builder.CreateFPTrunc(result, instruction.getType());
  instruction.replaceAllUsesWith(result);
  instruction.eraseFromParent();
}

/// A sine and a cosine of one angle share most of their work.
void pair_sines_with_cosines(llvm::BasicBlock& block) {
  llvm::SmallVector<Instruction*> pairs;
  llvm::SmallDenseMap<Value*, Instruction*> unpaired;
  for (Instruction& instruction : block) {
    const StringRef name = settled_function_of(instruction);
    if (name != "sin" && name != "cos") continue;
    Instruction*& earlier = unpaired[instruction.getOperand(0)];
    if (earlier && settled_function_of(*earlier) != name) {
      pairs.append({std::exchange(earlier, nullptr), &instruction});
    } else {
      earlier = &instruction;
    }
  }
  for (Instruction* call : pairs) {
    builder_type builder(call);
    call->replaceAllUsesWith(
        call_settled(builder, (paired + settled_function_of(*call)).str(), call->getOperand(0)));
    call->eraseFromParent();
  }
}

void lower_functions_in(llvm::BasicBlock& block) {
  // For each angle, a variable that holds its sine and its cosine.
  llvm::ValueMap<Value*, Value*> pairs;
  for (Instruction& instruction : llvm::make_early_inc_range(block)) {
    StringRef name = library_function_of(instruction);
    if (!name.consume_front(paired)) {
      if (!name.empty()) lower_function(instruction, name);
      continue;
    }
    builder_type builder(&instruction);
    llvm::Type* type = instruction.getType();
    Value*& pair = pairs[instruction.getOperand(0)];
    const auto element = [&](unsigned index) { return builder.CreateConstGEP1_32(type, pair, index); };
    if (!pair) {
      pair = builder_type(&block.getParent()->front().front()).CreateAlloca(llvm::ArrayType::get(type, 2));
      call_libdevice(builder, "sincos", builder.getVoidTy(),
                     {instruction.getOperand(0), element(0), element(1)});
    }
    instruction.replaceAllUsesWith(builder.CreateLoad(type, element(name == "sin" ? 0 : 1)));
    instruction.eraseFromParent();
  }
}

Value* native(builder_type& builder, CallInst& call) {
  namespace intrinsic = llvm::Intrinsic;
  Value* x = call.getArgOperand(1);
  const auto rough = [&](StringRef name) { return call_libdevice(builder, "fast_" + name, x->getType(), x); };
  // Keeping subnormal numbers would take three more instructions for each.
  const auto exp2 = [&](Value* y) { return builder.CreateUnaryIntrinsic(intrinsic::nvvm_ex2_approx_ftz, y); };
  const auto log2 = [&] { return builder.CreateIntrinsic(intrinsic::nvvm_lg2_approx_ftz_f, {x}); };
  const auto scaled = [&](Value* y, double factor) {
    return builder.CreateFMul(y, llvm::ConstantFP::get(y->getType(), factor));
  };
  switch (operation_of<native_op>(call)) {
    case native_op::sin: return rough("sin");
    case native_op::cos: return rough("cos");
    case native_op::tan: return rough("tan");
    case native_op::exp: return exp2(scaled(x, llvm::numbers::log2e));
    case native_op::exp2: return exp2(x);
    case native_op::exp10: return exp2(scaled(x, llvm::numbers::ln10 / llvm::numbers::ln2));
    case native_op::log: return scaled(log2(), llvm::numbers::ln2);
    case native_op::log2: return log2();
    case native_op::log10: return scaled(log2(), llvm::numbers::ln2 / llvm::numbers::ln10);
    case native_op::sqrt: return builder.CreateIntrinsic(intrinsic::nvvm_sqrt_approx_ftz_f, {x});
    case native_op::rsqrt: return builder.CreateIntrinsic(intrinsic::nvvm_rsqrt_approx_ftz_f, {x});
    case native_op::recip: return builder.CreateIntrinsic(intrinsic::nvvm_rcp_approx_ftz_f, {x});
  }
  refuse("a kernel uses a native function that does not exist");
}

std::string find_libdevice(const kernel_module& kernel) {
  std::string path = private_file("libdevice.10.bc");
  if (llvm::sys::fs::exists(path)) return path;
  const char* toolkit = std::getenv("CUDA_HOME");
  path = std::string(toolkit ? toolkit : "/usr/local/cuda") + "/nvvm/libdevice/libdevice.10.bc";
  if (llvm::sys::fs::exists(path)) return path;
  kernel.refuse(
      "its maths needs NVIDIA's libdevice, which was not found when Spoke was built and is not at " + path +
      "; set CUDA_HOME to a CUDA toolkit");
}

/// libdevice asks how it should behave. It keeps subnormal numbers and takes exact square roots.
void answer_libdevice(kernel_module& kernel) {
  format::target imitated = kernel.job.target;
  if (!kernel.job.variant.arithmetic.empty()) imitated.processor = kernel.job.variant.arithmetic;
  replace_calls(*kernel.module, "__nvvm_reflect", [&](builder_type& builder, CallInst& call) {
    StringRef question;
    llvm::getConstantStringInfo(call.getArgOperand(0)->stripPointerCasts(), question);
    return builder.getInt32(llvm::StringSwitch<unsigned>(question)
                                .Case("__CUDA_ARCH", architecture_of(imitated) * 10)
                                .Case("__CUDA_PREC_SQRT", 1)
                                .Default(0));
  });
}

}  // namespace

void settle_maths(kernel_module& kernel) {
  settle_floating_point(kernel, {.has_rough_functions = true});
  for (llvm::Function* function : defined_functions(*kernel.module))
    llvm::for_each(*function, pair_sines_with_cosines);
  hide_arguments_that_may_become_constant(kernel);
}

void lower_maths(kernel_module& kernel) {
  replace_calls(*kernel.module, builtin::native, native);
  lower_hidden_arguments(*kernel.module);
  for (llvm::Function& function : *kernel.module)
    llvm::for_each(function, [](auto& block) { lower_functions_in(block); });

  const auto is_from_libdevice = [](const llvm::Function& function) {
    return function.getName().starts_with("__nv_");
  };
  if (llvm::none_of(*kernel.module, is_from_libdevice)) return;
  link_library(kernel, find_libdevice(kernel));
  answer_libdevice(kernel);
  // Its arrays serve only huge arguments.
  llvm::for_each(llvm::make_filter_range(*kernel.module, is_from_libdevice), mark_as_seldom_used);
}

}  // namespace spoke::codegen::ptx
