#include "codegen/cpu/vector_maths.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

struct vector_function {
  StringRef name;
  /// SLEEF's bound on the error, in tenths of a unit in the last place. Exact functions have none.
  StringRef accuracy;
};

/// Each is the fastest version that keeps within what SYCL allows.
constexpr vector_function vector_functions[] = {
    {"acos", "u35"},  {"acosh", "u10"}, {"asin", "u35"}, {"asinh", "u10"}, {"atan", "u35"},
    {"atan2", "u35"}, {"atanh", "u10"}, {"cbrt", "u10"}, {"cos", "u35"},   {"cosh", "u10"},
    {"cospi", "u05"}, {"erf", "u10"},   {"erfc", "u15"}, {"exp", "u10"},   {"exp10", "u10"},
    {"exp2", "u10"},  {"expm1", "u10"}, {"fdim", ""},    {"hypot", "u35"}, {"log", "u10"},
    {"log10", "u10"}, {"log1p", "u10"}, {"log2", "u10"}, {"pow", "u10"},   {"sin", "u35"},
    {"sinh", "u10"},  {"sinpi", "u05"}, {"tan", "u35"},  {"tanh", "u35"},  {"tgamma", "u10"},
};

const vector_function* function_for(const Instruction& source) {
  const auto* call = dyn_cast<CallInst>(&source);
  Type* type = source.getType();
  if (!call || !call->getCalledFunction() || !(type->isFloatTy() || type->isDoubleTy())) return nullptr;
  StringRef name = call->getCalledFunction()->getName();
  if (name.consume_front("llvm.")) {
    name = name.split('.').first;
  } else {
    if (name.consume_front("Sleef_")) name = name.split('_').first;
    if (type->isFloatTy()) name.consume_back("f");
  }
  const auto* found = std::ranges::find(vector_functions, name, &vector_function::name);
  return found == std::end(vector_functions) ? nullptr : found;
}

std::string symbol_for(const vector_function& function, const FixedVectorType& type, const processor& cpu) {
  const char* instructions = cpu.register_bits() == 512   ? "avx512f"
                             : cpu.register_bits() == 256 ? "avx2"
                                                          : "sse2";
  return formatv("Sleef_{0}{1}{2}_{3}{4}", function.name, type.getElementType()->isFloatTy() ? 'f' : 'd',
                 type.getNumElements(), function.accuracy, instructions);
}

}  // namespace

bool has_vector_maths(const Instruction& source) { return function_for(source) != nullptr; }

Value* emit_vector_maths(lane_builder& lanes, Instruction& source) {
  const unsigned count = lanes.cpu.register_bits() / source.getType()->getScalarSizeInBits();
  auto* type = FixedVectorType::get(source.getType(), count);
  SmallVector<Value*, 2> arguments;
  for (Value* given : cast<CallInst>(source).args()) {
    // What an inactive lane holds could send the function down its slow path.
    arguments.push_back(
        lanes.where_active(lanes.wide(given), ConstantFP::get(lanes.wide_type(given->getType()), 0.5)));
  }
  FunctionCallee callee = lanes.GetInsertBlock()->getModule()->getOrInsertFunction(
      symbol_for(*function_for(source), *type, lanes.cpu),
      FunctionType::get(type, SmallVector<Type*, 2>(arguments.size(), type), false));
  auto& declaration = *cast<Function>(callee.getCallee());
  declaration.setDoesNotAccessMemory();
  declaration.setDoesNotThrow();
  declaration.setWillReturn();
  declaration.addFnAttr(Attribute::NonLazyBind);

  SmallVector<Value*> results;
  for (unsigned start = 0; start < lanes.width; start += count) {
    const auto slices =
        map_to_vector(arguments, [&](Value* whole) { return lanes.slice(whole, start, count); });
    results.push_back(lanes.CreateCall(callee, slices));
  }
  return lanes.slice(lanes.join(results), 0, lanes.width);
}

}  // namespace spoke::codegen::cpu
