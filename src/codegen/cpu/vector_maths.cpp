#include "codegen/cpu/vector_maths.hpp"

#include "codegen/cpu/polynomials.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/FormatVariadic.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

/// The version of a function to call: one of SLEEF's, named by its bound on the error in tenths of a unit in
/// the last place, or the one in the C library's libmvec.
constexpr StringRef u05 = "u05";
constexpr StringRef u10 = "u10";
constexpr StringRef u35 = "u35";
constexpr StringRef libmvec;

struct vector_function {
  StringRef name;
  StringRef for_float;
  StringRef for_double;
};

/// Each is the fastest version whose measured error is within what SYCL allows.
constexpr vector_function vector_functions[] = {
    {"acos", u35, u35},          {"acosh", libmvec, libmvec}, {"asin", u35, u35},
    {"asinh", libmvec, libmvec}, {"atan", u35, libmvec},      {"atan2", u35, libmvec},
    {"atanh", libmvec, libmvec}, {"cbrt", u10, u10},          {"cos", u10, u10},
    {"cosh", libmvec, libmvec},  {"cospi", u05, u05},         {"erf", libmvec, libmvec},
    {"erfc", libmvec, libmvec},  {"exp", u10, u10},           {"exp10", u10, u10},
    {"exp2", u10, u10},          {"expm1", libmvec, libmvec}, {"hypot", libmvec, libmvec},
    {"log", u10, u10},           {"log10", libmvec, libmvec}, {"log1p", u10, u10},
    {"log2", libmvec, libmvec},  {"pow", libmvec, libmvec},   {"sin", u10, u10},
    {"sinh", libmvec, libmvec},  {"sinpi", u05, u05},         {"tan", u35, libmvec},
    {"tanh", libmvec, libmvec},  {"tgamma", u10, u10},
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

std::string symbol_for(const vector_function& function, const FixedVectorType& type, unsigned arguments) {
  const bool is_float = type.getElementType()->isFloatTy();
  const unsigned generation = Log2_64(type.getPrimitiveSizeInBits() / 128);
  if (const StringRef accuracy = is_float ? function.for_float : function.for_double; accuracy != libmvec) {
    return formatv("Sleef_{0}{1}{2}_{3}{4}", function.name, is_float ? 'f' : 'd', type.getNumElements(),
                   accuracy, std::array{"sse2", "avx2", "avx512f"}[generation]);
  }
  return formatv("_ZGV{0}N{1}{2}_{3}{4}", std::array{'b', 'd', 'e'}[generation], type.getNumElements(),
                 std::string(arguments, 'v'), function.name, is_float ? "f" : "");
}

/// SYCL allows pow 16 units in the last place, and each multiplication loses half of one.
Value* small_power(lane_builder& lanes, const CallInst& call) {
  const auto* exponent = dyn_cast<ConstantFP>(call.getArgOperand(1));
  for (unsigned power = 2; exponent && power <= 12; ++power) {
    if (!exponent->isExactlyValue(power)) continue;
    return lanes.CreateIntrinsic(lanes.wide_type(call.getType()), Intrinsic::powi,
                                 {lanes.wide(call.getArgOperand(0)), lanes.getInt32(power)});
  }
  return nullptr;
}

Value* call_library(lane_builder& lanes, const vector_function& function, ArrayRef<Value*> arguments,
                    Value* wanted) {
  Type* element = arguments.front()->getType()->getScalarType();
  const unsigned element_bits = element->getScalarSizeInBits();
  // This looks up tables, which libmvec does faster in two halves.
  const unsigned widest = function.name == "erfc" && element_bits == 32 ? 256 : 512;
  const unsigned count =
      std::min({lanes.cpu.register_bits(), widest, std::max(256U, lanes.width * element_bits)}) /
      element_bits;
  auto* type = FixedVectorType::get(element, count);
  FunctionCallee callee = lanes.GetInsertBlock()->getModule()->getOrInsertFunction(
      symbol_for(function, *type, arguments.size()),
      FunctionType::get(type, SmallVector<Type*, 2>(arguments.size(), type), false));
  auto& declaration = *cast<Function>(callee.getCallee());
  declaration.setDoesNotAccessMemory();
  declaration.setDoesNotThrow();
  declaration.setWillReturn();
  declaration.addFnAttr(Attribute::NonLazyBind);

  // What another lane holds could send the function down its slow path.
  const auto harmless = map_to_vector(arguments, [&](Value* given) {
    return lanes.CreateSelect(wanted, given, ConstantFP::get(given->getType(), 0.5));
  });
  SmallVector<Value*> results;
  for (unsigned start = 0; start < lanes.width; start += count) {
    results.push_back(lanes.CreateCall(
        callee, map_to_vector(harmless, [&](Value* whole) { return lanes.slice(whole, start, count); })));
  }
  return lanes.slice(lanes.join(results), 0, lanes.width);
}

}  // namespace

bool has_vector_maths(const Instruction& source) { return function_for(source) != nullptr; }

Value* emit_vector_maths(lane_builder& lanes, Instruction& source) {
  const vector_function& function = *function_for(source);
  auto& call = cast<CallInst>(source);
  if (Value* product = function.name == "pow" ? small_power(lanes, call) : nullptr) return product;
  const auto arguments = map_to_vector(call.args(), [&](Value* given) { return lanes.wide(given); });
  const auto quick =
      lanes.cpu.has_fused_multiply_add() ? approximate(lanes, function.name, arguments) : std::nullopt;
  if (!quick) return call_library(lanes, function, arguments, lanes.mask);

  // A lane's result must not depend on its neighbours.
  Value* unusual = lanes.CreateFreeze(lanes.active_and(quick->unusual));
  return lanes.choose(
      lanes.CreateNot(lanes.any(unusual)), [&] { return quick->value; },
      [&] {
        return lanes.CreateSelect(unusual, call_library(lanes, function, arguments, unusual), quick->value);
      });
}

bool is_estimable_root(const Instruction& source, const shape_analysis& shapes, const processor& cpu) {
  using namespace PatternMatch;
  return cpu.has_mask_registers() && shapes.lanes.width >= cpu.lanes() && source.getType()->isFloatTy() &&
         source.hasMetadata(LLVMContext::MD_fpmath) && match(&source, m_FDiv(m_FPOne(), m_Sqrt(m_Value())));
}

Value* emit_estimated_root(lane_builder& lanes, Instruction& source) {
  Value* whole = lanes.wide(cast<CallInst>(source.getOperand(1))->getArgOperand(0));
  SmallVector<Value*> results;
  for (unsigned start = 0; start < lanes.width; start += lanes.cpu.lanes()) {
    Value* x = lanes.slice(whole, start, lanes.cpu.lanes());
    // One step of Newton's method takes the estimate's 14 bits to within a unit in the last place.
    Value* y = lanes.CreateIntrinsic(Intrinsic::x86_avx512_rsqrt14_ps_512, {x, x, lanes.getInt16(0xffff)});
    Value* error =
        lanes.CreateFMA(lanes.CreateFNeg(lanes.CreateFMul(x, y)), y, ConstantFP::get(x->getType(), 1));
    Value* refined = lanes.CreateFMA(lanes.CreateFMul(y, ConstantFP::get(x->getType(), 0.5)), error, y);
    // The estimate is already right for zero and infinity, where the step has no result.
    results.push_back(lanes.CreateSelect(lanes.CreateFCmpUNO(error, error), y, refined));
  }
  return lanes.join(results);
}

}  // namespace spoke::codegen::cpu
