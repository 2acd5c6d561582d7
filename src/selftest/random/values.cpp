// Expressions. Unless the plan is inexact, floating-point operations are those that IEEE 754 rounds exactly.
// A NaN's bits are never seen.
#include "selftest/random/writer.hpp"

#include <spoke/builtins.hpp>

namespace spoke::random {

namespace Intrinsic = llvm::Intrinsic;
using llvm::CmpInst;
using llvm::ConstantInt;
using llvm::Instruction;

bool writer::left_out(const dice& d) {
  if (left_out_.contains(d.id())) return true;
  parts_.push_back(d.id());
  return false;
}

spread writer::any_spread(dice& d, spread limit) const {
  const spread narrower = has_sub_groups() && d.chance(50) ? spread::by_sub_group : spread::by_group;
  return d.chance(40) ? std::min(limit, narrower) : limit;
}

Type* writer::type_of(element type) {
  switch (type) {
    case element::f32: return ir_.getFloatTy();
    case element::f64: return ir_.getDoubleTy();
    case element::i32x4: return llvm::FixedVectorType::get(ir_.getInt32Ty(), 4);
    case element::f32x2: return llvm::FixedVectorType::get(ir_.getFloatTy(), 2);
    case element::record: return llvm::ArrayType::get(ir_.getInt32Ty(), record_words);
    default: return ir_.getIntNTy(8 * size_of(type));
  }
}

Type* writer::any_integer_type(dice& d) { return ir_.getIntNTy(d.pick({8, 16, 32, 32, 32, 64, 64})); }

Type* writer::any_type(dice& d) {
  if (uses(feature::vectors) && d.chance(20)) return type_of(d.pick({element::i32x4, element::f32x2}));
  if (uses(feature::floats) && d.chance(plan_.is_inexact ? 70 : 35))
    return type_of(d.pick({element::f32, element::f64}));
  return any_integer_type(d);
}

Value* writer::call(llvm::StringRef builtin, Type* result, llvm::ArrayRef<Value*> arguments) {
  std::vector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  auto callee = module_.getOrInsertFunction(("__spoke_" + builtin).str(),
                                            llvm::FunctionType::get(result, types, false));
  auto* declaration = llvm::cast<llvm::Function>(callee.getCallee());
  declaration->setConvergent();
  declaration->setDoesNotThrow();
  return ir_.CreateCall(callee, arguments);
}

Value* writer::by_axis(llvm::StringRef builtin, unsigned axis) {
  return call(builtin, ir_.getInt64Ty(), ir_.getInt32(axis));
}

Value* writer::linear(llvm::StringRef id, llvm::StringRef size) {
  Value* result = by_axis(id, plan_.dimensions - 1);
  for (unsigned axis = plan_.dimensions - 1; axis-- > 0;) {
    result = ir_.CreateAdd(ir_.CreateMul(result, by_axis(size, axis)), by_axis(id, axis));
  }
  return result;
}

Value* writer::position(dice d, spread limit) {
  const unsigned axis = d.below(plan_.dimensions);
  if (limit == spread::by_item) {
    if (has_sub_groups() && d.chance(20)) return call("sub_group_lane", ir_.getInt32Ty());
    if (grouped() && d.chance(40)) return d.chance(50) ? local_item_ : by_axis("local_id", axis);
    return d.chance(50) ? item_ : by_axis("global_id", axis);
  }
  if (limit == spread::by_sub_group && plan_.segment_size != 0 && d.chance(70)) {
    return ir_.CreateUDiv(d.chance(50) ? local_item_ : ir_.CreateZExt(segment_start(), ir_.getInt64Ty()),
                          ir_.getInt64(plan_.segment_size));
  }
  if (limit == spread::by_sub_group && has_sub_groups()) {
    return call(d.chance(85) ? "sub_group_id" : "sub_group_width", ir_.getInt32Ty());
  }
  if (d.chance(50))
    return argument(ir_.getInt32Ty(), offsetof(closure, numbers) + sizeof(std::uint32_t) * d.below(4));
  return by_axis(grouped() ? d.pick({"group_id", "group_id", "local_size", "group_count"}) : "global_size",
                 axis);
}

Value* writer::constant(dice d, Type* type) {
  if (type->isFPOrFPVectorTy()) return llvm::ConstantFP::get(type, d.between(-40, 40) / 8.0);
  const unsigned bits = type->getScalarSizeInBits();
  const std::uint64_t sign = std::uint64_t{1} << (bits - 1);
  const std::uint64_t value = d.chance(70)   ? d.between(-3, 17)
                              : d.chance(50) ? sign + d.between(-20, 3)
                                             : d.bits();
  return ConstantInt::get(type, llvm::APInt(64, value).trunc(bits));
}

Value* writer::without_nan(Value* value) {
  if (!value->getType()->isFPOrFPVectorTy()) return value;
  return ir_.CreateSelect(ir_.CreateFCmpUNO(value, value), llvm::ConstantFP::get(value->getType(), 3), value);
}

Value* writer::convert(dice d, Value* value, Type* type) {
  Type* from = value->getType();
  if (from == type) return value;
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(from)) {
    return convert(d.split(), ir_.CreateExtractElement(value, d.below(vector->getNumElements())), type);
  }
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
    return ir_.CreateVectorSplat(vector->getNumElements(), convert(d, value, type->getScalarType()));
  }
  if (from->isIntegerTy()) {
    if (type->isIntegerTy()) return ir_.CreateIntCast(value, type, d.chance(50));
    return d.chance(70) ? ir_.CreateSIToFP(value, type) : ir_.CreateUIToFP(value, type);
  }
  if (!type->isIntegerTy()) return ir_.CreateFPCast(value, type);
  if (d.chance(50)) {
    return convert(d, ir_.CreateBitCast(without_nan(value), ir_.getIntNTy(from->getScalarSizeInBits())),
                   type);
  }
  Value* fits =
      ir_.CreateFCmpOLT(ir_.CreateUnaryIntrinsic(Intrinsic::fabs, value), llvm::ConstantFP::get(from, 1e9));
  Value* small = ir_.CreateSelect(fits, value, llvm::ConstantFP::get(from, 1));
  return convert(d, ir_.CreateFPToSI(small, ir_.getInt32Ty()), type);
}

Value* writer::leaf(dice d, const context& here, Type* type, spread limit) {
  if (d.chance(20)) return constant(d, type);
  if (!here.variables.empty() && d.chance(70)) {
    const variable chosen = d.pick_from(here.variables);
    if (chosen.limit <= limit) return convert(d, load(chosen), type);
  }
  return convert(d.split(), position(d.split(), limit), type);
}

/// Guarded by a branch or by a choice of divisor. A signed division by -1 can overflow, so that is kept out
/// too.
Value* writer::division(dice d, const context& here, spread limit, Value* left, Value* right) {
  Type* type = left->getType();
  const auto opcode = d.pick({Instruction::UDiv, Instruction::URem, Instruction::SDiv, Instruction::SRem});
  if (d.chance(30)) return ir_.CreateBinOp(opcode, left, ConstantInt::get(type, d.between(2, 19)));
  Value* one = ConstantInt::get(type, 1);
  Value* safe = ir_.CreateICmpUGT(ir_.CreateAdd(right, one), one);
  if (type->isVectorTy() || d.chance(40))
    return ir_.CreateBinOp(opcode, left, ir_.CreateSelect(safe, right, one));
  return either(
      safe, [&] { return ir_.CreateBinOp(opcode, left, right); }, [&] { return leaf(d, here, type, limit); });
}

Value* writer::integer_operation(dice d, const context& here, spread limit, Value* left, Value* right) {
  Type* type = left->getType();
  switch (d.below(12)) {
    case 0: return division(d, here, limit, left, right);
    case 1:
      return ir_.CreateBinOp(d.pick({Instruction::Shl, Instruction::LShr, Instruction::AShr}), left,
                             ir_.CreateAnd(right, type->getScalarSizeInBits() - 1));
    case 2:
      return ir_.CreateBinaryIntrinsic(d.pick({Intrinsic::smin, Intrinsic::smax, Intrinsic::umin,
                                               Intrinsic::umax, Intrinsic::sadd_sat, Intrinsic::usub_sat}),
                                       left, right);
    case 3: {
      const auto id = d.pick({Intrinsic::abs, Intrinsic::ctlz, Intrinsic::cttz});
      return ir_.CreateAdd(ir_.CreateBinaryIntrinsic(id, left, ir_.getFalse()), right);
    }
    case 4: return ir_.CreateIntrinsic(Intrinsic::fshl, {type}, {left, left, right});
    default:
      return ir_.CreateBinOp(d.pick({Instruction::Add, Instruction::Add, Instruction::Add, Instruction::Sub,
                                     Instruction::Mul, Instruction::And, Instruction::Or, Instruction::Xor}),
                             left, right);
  }
}

Value* writer::inexact_operation(dice d, Value* left, Value* right) {
  Type* type = left->getType();
  const auto in_library = [&](const std::string& name, llvm::ArrayRef<Value*> arguments) {
    auto* signature = llvm::FunctionType::get(type, std::vector(arguments.size(), type), false);
    return ir_.CreateCall(module_.getOrInsertFunction(name + (type->isFloatTy() ? "f" : ""), signature),
                          arguments);
  };
  // What -ffast-math and its parts allow, without the promises that a NaN would break.
  const llvm::IRBuilderBase::FastMathFlagGuard guard(ir_);
  llvm::FastMathFlags flags = d.chance(25) ? llvm::FastMathFlags::getFast() : llvm::FastMathFlags();
  flags.setNoNaNs(false);
  flags.setNoInfs(false);
  flags.setAllowContract(flags.any() || d.chance(25));
  ir_.setFastMathFlags(flags);
  switch (d.below(type->isVectorTy() ? 4 : 10)) {
    case 0: return ir_.CreateIntrinsic(Intrinsic::fmuladd, type, {left, right, d.chance(50) ? left : right});
    case 1: return ir_.CreateFSub(ir_.CreateFMul(left, right), ir_.CreateFMul(right, constant(d, type)));
    case 2:
      return ir_.CreateFAdd(ir_.CreateFDiv(left, ir_.CreateUnaryIntrinsic(Intrinsic::sqrt, right)), left);
    case 3:
      return ir_.CreateBinaryIntrinsic(d.pick({Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::pow}), left,
                                       right);
    case 4: return in_library(d.pick({"pow", "pow", "atan2", "hypot", "fmod"}), {left, right});
    case 5: return ir_.CreateFMul(in_library("sin", left), in_library("cos", left));
    case 6:
      if (type->isFloatTy() && d.chance(60))
        return call("native", type, {ir_.getInt32(d.below(static_cast<int>(native_op::recip) + 1)), left});
      return in_library(d.pick({"__spoke_rsqrt", "__spoke_sinpi", "__spoke_cospi"}), left);
    case 7: return ir_.CreateFAdd(in_library(d.pick({"exp", "log", "sin", "cos", "erf"}), left), right);
    default:
      return in_library(
          d.pick({"acos", "acosh", "asin",   "asinh", "atan",  "atanh", "cbrt", "cosh", "erfc", "exp10",
                  "exp2", "expm1", "lgamma", "log10", "log1p", "log2",  "sinh", "tan",  "tanh", "tgamma"}),
          d.chance(50) ? left : ir_.CreateFMul(left, llvm::ConstantFP::get(type, 0.01)));
  }
}

Value* writer::float_operation(dice d, Value* left, Value* right) {
  if (plan_.is_inexact && d.chance(70)) return inexact_operation(d, left, right);
  if (d.chance(10)) return ir_.CreateFMA(left, right, left);
  if (d.chance(25)) {
    left = ir_.CreateUnaryIntrinsic(d.pick({Intrinsic::fabs, Intrinsic::sqrt, Intrinsic::floor,
                                            Intrinsic::ceil, Intrinsic::trunc, Intrinsic::rint}),
                                    left);
  }
  return ir_.CreateBinOp(d.pick({Instruction::FAdd, Instruction::FSub, Instruction::FMul, Instruction::FDiv}),
                         left, right);
}

Value* writer::segment_start() {
  return ir_.CreateAnd(call("sub_group_lane", ir_.getInt32Ty()), ~(plan_.segment_size - 1));
}

Value* writer::segment_members() {
  return ir_.CreateShl(ir_.getInt64((1U << plan_.segment_size) - 1),
                       ir_.CreateZExt(segment_start(), ir_.getInt64Ty()));
}

Value* writer::segment_shuffle(dice d, const context& here, spread limit, int depth) {
  Type* i32 = ir_.getInt32Ty();
  Value* within = limit == spread::by_item && d.chance(50)
                      ? ir_.CreateXor(call("sub_group_lane", i32), d.below(plan_.segment_size))
                      : expression(d.split(), here, i32, limit, d.below(2));
  Value* source = ir_.CreateOr(ir_.CreateAnd(within, plan_.segment_size - 1), segment_start());
  return call("segment_shuffle", i32,
              {expression(d.split(), here, i32, spread::by_item, depth), source, segment_members()});
}

/// A ballot, or a shuffle whose result is used only if the lane exists.
Value* writer::collective(dice d, const context& here, spread limit, int depth) {
  Type* i32 = ir_.getInt32Ty();
  if (plan_.segment_size != 0) return segment_shuffle(d, here, limit, depth);
  if (d.chance(35))
    return ir_.CreateTrunc(
        call("ballot64", ir_.getInt64Ty(), condition(d.split(), here, spread::by_item, depth)), i32);

  const unsigned width = plan_.kernel.required_sub_group_size;
  Value* source = ir_.getInt32(d.below(width));
  if (d.chance(30)) {
    source = ir_.CreateAnd(expression(d.split(), here, i32, limit, 1), width - 1);
  } else if (limit == spread::by_item && d.chance(75)) {
    source = ir_.CreateBinOp(d.pick({Instruction::Xor, Instruction::Add, Instruction::Sub}),
                             call("sub_group_lane", i32), source);
  }
  Type* type = d.chance(70) ? i32 : ir_.getInt64Ty();
  Value* value = expression(d.split(), here, type, spread::by_item, depth);
  Value* shuffled = call(type == i32 ? "shuffle32" : "shuffle64", type, {value, source});

  Value* earlier = ir_.CreateMul(call("sub_group_id", i32), ir_.getInt32(width));
  Value* lanes = ir_.CreateBinaryIntrinsic(Intrinsic::umin, ir_.getInt32(width),
                                           ir_.CreateSub(ir_.CreateTrunc(group_size_, i32), earlier));
  return ir_.CreateSelect(ir_.CreateICmpULT(source, lanes), shuffled, constant(d, type));
}

Value* writer::condition(dice d, const context& here, spread limit, int depth) {
  if (depth > 0 && d.chance(20)) {
    Value* first = condition(d.split(), here, limit, depth - 1);
    return either(
        first, [&] { return condition(d.split(), here.within(limit), limit, depth - 1); },
        [&] { return ir_.getInt1(d.chance(50)); });
  }
  if (d.chance(25)) {
    // A bound on an id, as real kernels have, takes whole runs of lanes the same way.
    Value* id = position(d.split(), limit);
    return ir_.CreateICmp(d.pick({CmpInst::ICMP_ULT, CmpInst::ICMP_SGE, CmpInst::ICMP_EQ, CmpInst::ICMP_NE}),
                          id, ConstantInt::get(id->getType(), d.below(d.pick({2, 10, 70}))));
  }
  Type* type = any_type(d)->getScalarType();
  Value* left = expression(d.split(), here, type, limit, depth);
  if (type->isIntegerTy() && d.chance(50)) {
    return ir_.CreateIsNotNull(ir_.CreateAnd(left, d.pick({1, 2, 3, 4, 7, 8, 16})));
  }
  const int predicate = type->isIntegerTy() ? d.between(CmpInst::ICMP_EQ, CmpInst::ICMP_SLE)
                                            : d.between(CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE);
  return ir_.CreateCmp(static_cast<CmpInst::Predicate>(predicate), left,
                       expression(d.split(), here, type, limit, 0));
}

Value* writer::expression(dice d, const context& here, Type* type, spread limit, int depth) {
  if (left_out(d)) return constant(d, type);
  if (d.chance(30)) limit = any_spread(d, limit);
  if (depth <= 0) return leaf(d, here, type, limit);
  const auto operand = [&](const context& where, Type* of) {
    return expression(d.split(), where, of, limit, depth - 1);
  };

  const unsigned kind = d.below(20);
  if (kind < 4) return convert(d.split(), read_memory(d.split(), here, limit), type);
  if (kind < 6) return convert(d.split(), operand(here, any_type(d)), type);
  if (kind == 6) {
    Value* test = condition(d.split(), here, limit, depth - 1);
    const auto arm = [&] { return operand(here.within(limit), type); };
    return d.chance(50) ? either(test, arm, arm) : ir_.CreateSelect(test, arm(), arm());
  }
  if (kind < 11 && has_sub_groups() && here.control != spread::by_item && limit != spread::by_group) {
    return convert(d.split(), collective(d.split(), here, limit, depth - 1), type);
  }

  Value* left = operand(here, type);
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type); vector != nullptr && d.chance(50)) {
    Value* lane = ir_.CreateAnd(operand(here, ir_.getInt32Ty()), vector->getNumElements() - 1);
    if (d.chance(50)) return ir_.CreateInsertElement(left, operand(here, type->getScalarType()), lane);
    std::vector<int> order(vector->getNumElements());
    for (int& from : order) from = static_cast<int>(d.below(2 * order.size()));
    return ir_.CreateShuffleVector(left, convert(d, ir_.CreateExtractElement(left, lane), type), order);
  }
  Value* right = operand(here, type);
  return type->isFPOrFPVectorTy() ? float_operation(d, left, right)
                                  : integer_operation(d, here, limit, left, right);
}

Value* writer::either(Value* test, llvm::function_ref<Value*()> if_true,
                      llvm::function_ref<Value*()> if_false) {
  place result;
  const auto keep = [&](Value* value) {
    if (result.address == nullptr) result = {allocate(value->getType()), value->getType()};
    ir_.CreateStore(value, result.address);
  };
  branch(test, [&] { keep(if_true()); }, [&] { keep(if_false()); });
  return load(result);
}

}  // namespace spoke::random
