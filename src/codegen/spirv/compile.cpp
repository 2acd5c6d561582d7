#include "codegen/spirv/compile.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"
#include "codegen/core/target_machine.hpp"
#include "codegen/gpu/entry.hpp"
#include "codegen/passes/floating_point.hpp"
#include "codegen/passes/simplify.hpp"
#include "codegen/spirv/steps.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

namespace spoke::codegen {
namespace {

bool has_inexact_result(const llvm::Instruction& instruction) {
  // OpenCL lets a division or a square root of floats be a few units off.
  const bool divides =
      instruction.getOpcode() == llvm::Instruction::FDiv ||
      llvm::PatternMatch::match(&instruction, llvm::PatternMatch::m_Sqrt(llvm::PatternMatch::m_Value()));
  return (divides && !instruction.getType()->isDoubleTy()) || !library_function_of(instruction).empty() ||
         builtin_of(instruction) == builtin::native;
}

/// A driver folds constants and chooses among versions of its functions as it likes, so only the same module
/// is sure to give the same bits.
void keep_to_one_variant(kernel_module& kernel) {
  if (functions_reaching(*kernel.module, has_inexact_result).empty()) return;
  kernel.facts.useful_values = kernel.facts.pointers = {};
  kernel.facts.useful_global_size = false;
  kernel.facts.footprint = {};
  kernel.report("not specialised: the driver's maths might then round differently");
}

std::string emit_spirv(kernel_module& kernel) {
  // The back end declares only those that a module uses.
  set_llvm_option("spirv-ext", "+SPV_EXT_shader_atomic_float_add,+SPV_INTEL_subgroups");
  const std::string triple = "spirv64v1." + std::to_string(kernel.job.target.spirv.minor_version);
  // The driver optimises, and the back end's own passes would undo our legalisation.
  const auto machine = create_target_machine(triple, "", "", llvm::CodeGenOptLevel::None);
  llvm::Module& module = *kernel.module;
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  for (llvm::Function* function : kept_functions(module)) {
    function->setCallingConv(llvm::CallingConv::SPIR_FUNC);
    for (llvm::User* call : function->users())
      llvm::cast<llvm::CallInst>(call)->setCallingConv(function->getCallingConv());
  }
  return emit(module, *machine, llvm::CodeGenFileType::ObjectFile);
}

}  // namespace

void prepare_for_spirv(kernel_module& kernel) { spirv::hide_printed_floats(kernel); }

void settle_for_spirv(kernel_module& kernel) { settle_floating_point(kernel, {.orders_zeros = false}); }

format::kernel_binary compile_for_spirv(kernel_module& kernel) {
  refuse_host_features(kernel);
  llvm::StripDebugInfo(*kernel.module);
  keep_to_one_variant(kernel);
  kernel.step("collectives", spirv::lower_collectives);
  kernel.step("kernel-function", spirv::make_kernel_function);
  kernel.step("messages", spirv::lower_messages);
  kernel.step("memory-functions", spirv::expand_memory_functions);
  kernel.step("spirv-optimise", optimise);

  kernel.step("inner-loops", spirv::disguise_inner_loops);
  kernel.step("atomic-builtins", spirv::lower_atomic_calls);
  kernel.step("operations", spirv::lower_operations);
  kernel.step("aggregates", spirv::split_aggregates);
  kernel.step("private-arrays", spirv::pin_wide_private_arrays);
  kernel.step("address-spaces", spirv::assign_address_spaces);
  kernel.step("spirv-atomics", spirv::lower_atomics);
  kernel.step("integers", spirv::legalise_integers);
  kernel.step("addresses", spirv::simplify_addresses);

  std::string code;
  kernel.step("emit", [&](kernel_module&) { code = emit_spirv(kernel); });
  return {std::move(code), kernel.facts};
}

}  // namespace spoke::codegen
