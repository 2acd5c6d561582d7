#include "codegen/cpu/maths/vector_maths.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/cpu/maths/polynomials.hpp"
#include "codegen/host/scalar_builtins.hpp"
#include "codegen/passes/floating_point.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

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

const vector_function* function_for(StringRef name) {
  const auto* found = std::ranges::find(vector_functions, name, &vector_function::name);
  return found == std::end(vector_functions) ? nullptr : found;
}

std::string symbol_for(const vector_function& function, const FixedVectorType& type, unsigned arguments) {
  const bool is_float = type.getElementType()->isFloatTy();
  const unsigned generation = Log2_64(type.getPrimitiveSizeInBits() / 128);
  StringRef accuracy = is_float ? function.for_float : function.for_double;
  // On Arm, only recent C libraries have libmvec.
  if (format::host_is_arm && accuracy == libmvec)
    accuracy = function.name == "erfc" ? "u15" : function.name == "hypot" ? u05 : u10;
  if (accuracy != libmvec) {
    // SLEEF's ordinary versions of these reduce every lane's angle in the way that the largest needs.
    const bool takes_angle = is_contained({"sin", "cos", "tan"}, function.name);
    return formatv("Sleef_{0}{1}{2}{3}_{4}{5}",
                   !takes_angle                              ? ""
                   : generation == 0 && !format::host_is_arm ? "cinz_"
                                                             : "finz_",
                   function.name, is_float ? 'f' : 'd', type.getNumElements(), accuracy,
                   format::host_is_arm ? "advsimd" : std::array{"sse2", "avx2", "avx512f"}[generation]);
  }
  return formatv("_ZGV{0}N{1}{2}_{3}{4}", std::array{'b', 'd', 'e'}[generation], type.getNumElements(),
                 std::string(arguments, 'v'), function.name, is_float ? "f" : "");
}

/// Applies `compute`, which takes vectors of `bits`, to scalars or to vectors of any width.
Value* in_registers_of(IRBuilderBase& builder, unsigned bits, ArrayRef<Value*> arguments,
                       function_ref<Value*(ArrayRef<Value*>)> compute) {
  const unsigned count = bits / arguments[0]->getType()->getScalarSizeInBits();
  const auto* vector = dyn_cast<FixedVectorType>(arguments[0]->getType());
  if (!vector) {
    const auto splat = [&](Value* given) { return builder.CreateVectorSplat(count, given); };
    return builder.CreateExtractElement(compute(map_to_vector(arguments, splat)), std::uint64_t{0});
  }
  SmallVector<Value*> results;
  for (unsigned start = 0; start < vector->getNumElements(); start += count) {
    const auto part = [&](Value* whole) { return slice(builder, whole, start, count); };
    results.push_back(compute(map_to_vector(arguments, part)));
  }
  return slice(builder, join(builder, results), 0, vector->getNumElements());
}

/// A library's versions for different widths round differently, so a processor only ever calls one.
Value* call_library(IRBuilderBase& builder, const processor& cpu, const vector_function& function,
                    ArrayRef<Value*> arguments) {
  // This looks up tables, which libmvec does faster in two halves.
  const bool is_halved = function.name == "erfc" && arguments[0]->getType()->getScalarType()->isFloatTy();
  const unsigned bits = std::min(cpu.arithmetic_bits(), is_halved ? 256U : 512U);
  return in_registers_of(builder, bits, arguments, [&](ArrayRef<Value*> parts) {
    auto* type = cast<FixedVectorType>(parts[0]->getType());
    Function* callee = declare_pure(builder, symbol_for(function, *type, parts.size()), type,
                                    SmallVector<Type*, 2>(parts.size(), type));
    callee->addFnAttr(Attribute::NonLazyBind);
    return builder.CreateCall(callee, parts);
  });
}

/// Refining AVX-512's estimate is three times as fast as a root and a division.
Value* estimated_reciprocal_root(IRBuilderBase& builder, Value* x) {
  const unsigned bits = std::clamp<unsigned>(x->getType()->getPrimitiveSizeInBits(), 128, 512);
  Value* y = in_registers_of(builder, bits, x, [&](ArrayRef<Value*> part) {
    const Intrinsic::ID estimate = bits == 512   ? Intrinsic::x86_avx512_rsqrt14_ps_512
                                   : bits == 256 ? Intrinsic::x86_avx512_rsqrt14_ps_256
                                                 : Intrinsic::x86_avx512_rsqrt14_ps_128;
    Value* all_lanes = Constant::getAllOnesValue(builder.getIntNTy(bits == 512 ? 16 : 8));
    return builder.CreateIntrinsic(estimate, {part[0], part[0], all_lanes});
  });
  // One step of Newton's method takes the estimate's 14 bits to within a unit in the last place.
  Value* error =
      builder.CreateFMA(builder.CreateFNeg(builder.CreateFMul(x, y)), y, ConstantFP::get(x->getType(), 1));
  // For zero and infinity the error is NaN, and any positive number in its place leaves the estimate as it
  // is.
  Value* one = ConstantFP::get(x->getType(), 1);
  error = builder.CreateSelect(builder.CreateFCmpOLT(error, one), error, one);
  return builder.CreateFMA(builder.CreateFMul(y, ConstantFP::get(x->getType(), 0.5)), error, y);
}

std::optional<approximation> written_out(IRBuilderBase& builder, const processor& cpu, StringRef name,
                                         ArrayRef<Value*> arguments) {
  if (!cpu.fuses()) return std::nullopt;
  const auto scale = [&](Value* x, Value* n) {
    return in_registers_of(builder, 512, {x, n}, [&](ArrayRef<Value*> parts) {
      const bool is_float = x->getType()->getScalarType()->isFloatTy();
      Value* all_lanes = Constant::getAllOnesValue(builder.getIntNTy(is_float ? 16 : 8));
      Value* current_rounding = builder.getInt32(4);
      return builder.CreateIntrinsic(
          is_float ? Intrinsic::x86_avx512_mask_scalef_ps_512 : Intrinsic::x86_avx512_mask_scalef_pd_512,
          {parts[0], parts[1], parts[0], all_lanes, current_rounding});
    });
  };
  return approximate(builder, name, arguments, cpu.arithmetic_bits() == 512 ? scaling(scale) : nullptr);
}

Value* scalar_maths(CallInst& call, const processor& cpu) {
  IRBuilder<> builder(&call);
  const StringRef name = settled_function_of(call);
  const SmallVector<Value*> arguments(call.args());
  if (name == "rsqrt") return estimated_reciprocal_root(builder, arguments[0]);
  const vector_function* function = function_for(name);
  if (!function) return host::call_scalar_library(builder, name, arguments);
  const auto quick = written_out(builder, cpu, name, arguments);
  if (!quick) return call_library(builder, cpu, *function, arguments);
  if (!quick->unusual) return quick->value;
  BasicBlock* usual = call.getParent();
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(builder.CreateFreeze(quick->unusual), call.getIterator(), false,
                                MDBuilder(call.getContext()).createUnlikelyBranchWeights()));
  Value* slow = call_library(builder, cpu, *function, arguments);
  PHINode* result = PHINode::Create(call.getType(), 2, "", call.getIterator());
  result->addIncoming(quick->value, usual);
  result->addIncoming(slow, builder.GetInsertBlock());
  return result;
}

}  // namespace

bool has_vector_maths(const Instruction& source) {
  const StringRef name = settled_function_of(source);
  return name == "rsqrt" || function_for(name) != nullptr;
}

Value* emit_vector_maths(lane_builder& lanes, Instruction& source) {
  const StringRef name = settled_function_of(source);
  const auto arguments =
      map_to_vector(cast<CallInst>(source).args(), [&](Value* given) { return lanes.wide(given); });
  if (name == "rsqrt") return estimated_reciprocal_root(lanes, arguments[0]);
  const auto from_library = [&](Value* wanted) {
    // What another lane holds could send the function down its slow path.
    const auto harmless = map_to_vector(arguments, [&](Value* given) {
      return lanes.CreateSelect(wanted, given, ConstantFP::get(given->getType(), 0.5));
    });
    return call_library(lanes, lanes.cpu, *function_for(name), harmless);
  };
  const auto quick = written_out(lanes, lanes.cpu, name, arguments);
  if (!quick) return from_library(lanes.mask);
  if (!quick->unusual) return quick->value;
  // A lane's result must not depend on its neighbours.
  Value* unusual = lanes.CreateFreeze(lanes.active_and(quick->unusual));
  return lanes.choose(
      lanes.CreateNot(lanes.any(unusual)), [&] { return quick->value; },
      [&] { return lanes.CreateSelect(unusual, from_library(unusual), quick->value); });
}

Value* call_maths(IRBuilderBase& builder, const processor& cpu, StringRef name, ArrayRef<Value*> arguments) {
  const bool is_estimated = cpu.arithmetic_bits() == 512 && arguments[0]->getType()->isFloatTy();
  return name == "rsqrt" && !is_estimated ? host::call_scalar_library(builder, name, arguments)
                                          : call_settled(builder, name, arguments);
}

bool lower_scalar_maths(Function& function, const processor& cpu) {
  const auto is_settled = [](const Instruction& one) { return !settled_function_of(one).empty(); };
  const auto calls = to_vector(make_pointer_range(make_filter_range(instructions(function), is_settled)));
  for (Instruction* call : calls) {
    call->replaceAllUsesWith(scalar_maths(cast<CallInst>(*call), cpu));
    call->eraseFromParent();
  }
  return !calls.empty();
}

}  // namespace spoke::codegen::cpu
