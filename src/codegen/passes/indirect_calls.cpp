#include "codegen/passes/indirect_calls.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/core/targets.hpp"
#include "format/indirect_calls.hpp"

#include <llvm/IR/IRBuilder.h>

namespace spoke::codegen {
namespace {

using namespace llvm;

void define_choice(kernel_module& kernel, Function& call) {
  IRBuilder<> builder(BasicBlock::Create(kernel.context, "", &call));
  BasicBlock* unknown = BasicBlock::Create(kernel.context, "unknown", &call);
  SwitchInst* choice =
      builder.CreateSwitch(builder.CreatePtrToInt(last_parameter(call), builder.getInt64Ty()), unknown);
  builder.SetInsertPoint(unknown);
  kernel.fail_when_run(
      builder,
      "a virtual call or a call through a pointer found no device function; construct the object or "
      "take the address in a kernel, and mark functions of other files SYCL_EXTERNAL or KOKKOS_FUNCTION");

  const SmallVector<Value*> arguments(make_pointer_range(drop_end(call.args())));
  for (Function* callee : defined_functions(*kernel.module)) {
    if (!format::may_reach(call.getName(), callee->getName())) continue;
    SmallVector<StringRef, 4> parts;
    callee->getName().drop_front(format::callee_prefix.size()).split(parts, '.');
    // A virtual table lies in the module that built the object, where another SPIR-V module cannot read it.
    if (parts[1] != StringRef(format::any_slot) &&
        traits_of(kernel.job.target.kind).keeps == kept_calls::arithmetic)
      kernel.refuse(
          "it may call a virtual function, which SPIR-V cannot do; choose with a switch, or use "
          "std::variant");
    ConstantInt* number = ConstantInt::get(builder.getInt64Ty(), parts[2], 16);
    if (choice->findCaseValue(number) != choice->case_default()) continue;
    builder.SetInsertPoint(BasicBlock::Create(kernel.context, "", &call));
    choice->addCase(number, builder.GetInsertBlock());
    Value* result = builder.CreateCall(callee, arguments);
    builder.CreateRet(call.getReturnType()->isVoidTy() ? nullptr : result);
  }
}

}  // namespace

void resolve_indirect_calls(kernel_module& kernel) {
  for (Function& function : *kernel.module) {
    if (!function.isDeclaration()) continue;
    if (function.getName().starts_with(format::call_prefix)) {
      define_choice(kernel, function);
    } else if (function.getName().starts_with(format::table_prefix)) {
      IRBuilder<>(BasicBlock::Create(kernel.context, "", &function))
          .CreateRet(Constant::getNullValue(function.getReturnType()));
    } else {
      continue;
    }
    function.setLinkage(GlobalValue::InternalLinkage);
  }
}

}  // namespace spoke::codegen
