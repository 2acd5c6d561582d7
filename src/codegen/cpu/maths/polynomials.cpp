#include "codegen/cpu/maths/polynomials.hpp"

#include <cmath>
#include <numbers>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

/// The polynomials are minimax fits for relative error, lowest power first.
struct precision {
  unsigned fraction_bits;
  /// (e^r - 1 - r) / r^2, for |r| up to ln 2 / 2.
  SmallVector<double> exponential;
  /// (2 atanh s - 2 s) / s^3 in powers of s^2, for |s| up to 3 - 2 sqrt 2.
  SmallVector<double> logarithm;
  /// (sin r - r) / r^3 in powers of r^2, for |r| up to pi / 2.
  SmallVector<double> sine;
  /// As sums. The first part of ln 2 is short enough for any exponent to multiply it exactly.
  std::array<double, 2> ln2;
  std::array<double, 3> pi;
  /// e^x is zero if x is below this, and infinite if -x is.
  double vanishing_exponent;
  double largest_angle;
};

precision precision_of(const Type& type) {
  if (type.getScalarType()->isFloatTy()) {
    return {23,
            {0.49999994, 0.166665196, 0.0416682512, 0.00836885627, 0.00138224417},
            {0.666666627, 0.400010258, 0.284939975, 0.243802547},
            {-0.166666672, 0.00833335146, -0.000198432142, 2.76323044e-06, -2.55804693e-08},
            {0x1.62e4p-1, 0x1.7f7d1cp-20},
            {0x1.921fb6p+1, -0x1.777a5cp-24, -0x1.ee59dap-49},
            -104,
            1e4};
  }
  return {52,
          {0.50000000000000111, 0.16666666666666413, 0.041666666666525902, 0.0083333333334932574,
           0.0013888888944818319, 0.00019841269511156564, 2.4801491798607533e-05, 2.7557580396683372e-06,
           2.7630735489083297e-07, 2.5002573382883015e-08},
          {0.66666666666666663, 0.40000000000004937, 0.28571428569405477, 0.22222222607882877,
           0.18181778281432531, 0.15386992036558486, 0.13252078185343399, 0.13235392175279573},
          {-0.16666666666666666, 0.0083333333333332066, -0.00019841269841212452, 2.7557319211559563e-06,
           -2.5052106903050676e-08, 1.6058940911641432e-10, -7.6430164890253431e-13, 2.7213840652949544e-15},
          {0x1.62e42fefa4p-1, -0x1.8432a1b0e2634p-43},
          {0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53, -0x1.f1976b7ed8fbcp-109},
          -746,
          1e9};
}

/// erf x / x in powers of x^2, up to where erf x rounds to 1 as a float.
constexpr double erf_saturation = 3.92;
constexpr std::array erf_numerator = {1.12837911,    0.190402791,    0.0527482443,
                                      0.00376545987, 0.000284879294, 2.0501177e-06};
constexpr std::array erf_denominator = {1.0,          0.502072811,   0.114107601,
                                        0.0149689047, 0.00116249744, 3.80918464e-05};

/// The error of the logarithm is multiplied by y log x, and stays below a few units up to this.
constexpr double largest_power_exponent = 64;

class approximator {
public:
  approximator(IRBuilderBase& builder, Type* type)
      : b_(builder),
        type_(type),
        bits_type_(type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()))),
        precision_(precision_of(*type)),
        rounder_(number(std::ldexp(1.5, precision_.fraction_bits))) {}

  approximation exp(Value* x, scaling scale) const {
    Value* vanishes = b_.CreateFCmpOLT(x, number(precision_.vanishing_exponent));
    Value* most = number(-precision_.vanishing_exponent);
    // Intel's processors are slow to underflow.
    Value* tame = b_.CreateSelect(vanishes, number(0), b_.CreateSelect(b_.CreateFCmpOLT(most, x), most, x));
    const auto [fraction, n, rounded] = exponential(tame, nullptr);
    return {b_.CreateSelect(vanishes, number(0),
                            scale ? scale(fraction, n) : scale_in_halves(fraction, rounded))};
  }

  approximation log(Value* x) const {
    const auto [exponent, f, s, series] = reduce_logarithm(x);
    // 2 s is f - s f, and this way the error in s hardly matters.
    Value* fraction = fma(b_.CreateFNeg(s), fma(b_.CreateFNeg(b_.CreateFMul(s, s)), series, f), f);
    return {fma(exponent, number(std::numbers::ln2), fraction), is_not_positive_normal(x)};
  }

  approximation pow(Value* x, Value* y) const {
    const auto [exponent, f, s, series] = reduce_logarithm(x);
    // The logarithm as a sum of two numbers, with what the division lost.
    Value* twice = b_.CreateFAdd(s, s);
    Value* remainder = fma(b_.CreateFNeg(s), f, b_.CreateFSub(f, twice));
    Value* tail = fma(b_.CreateFMul(s, b_.CreateFMul(s, s)), series,
                      b_.CreateFMul(remainder, b_.CreateFSub(number(1), s)));
    const auto [head, lost] = exact_sum(b_.CreateFMul(exponent, number(precision_.ln2[0])), twice);
    const auto [high, low] =
        exact_sum(head, fma(exponent, number(precision_.ln2[1]), b_.CreateFAdd(tail, lost)));

    Value* product = b_.CreateFMul(y, high);
    const exponential_parts power = exponential(product, fma(y, low, fma(y, high, b_.CreateFNeg(product))));
    Value* value =
        real(b_.CreateAdd(bits(power.fraction), b_.CreateShl(bits(power.rounded), precision_.fraction_bits)));
    // Programs expect powers of whole numbers to be exact.
    Value* are_whole = b_.CreateAnd(is_whole(x), is_whole(y));
    Value* unusual =
        b_.CreateOr({is_not_positive_normal(x), reaches(product, largest_power_exponent), are_whole});
    // The library takes each lane that has no result by itself.
    Value* has_none = b_.CreateAnd(
        {b_.CreateFCmpOLT(x, number(0)), b_.CreateFCmpOGT(x, number(-INFINITY)), b_.CreateNot(is_whole(y))});
    return {b_.CreateSelect(has_none, ConstantFP::getNaN(type_), value),
            b_.CreateAnd(unusual, b_.CreateNot(has_none))};
  }

  approximation sin(Value* x) const {
    Value* rounded = fma(x, number(std::numbers::inv_pi), rounder_);
    const approximation result = sine(x, b_.CreateFSub(rounded, rounder_), rounded);
    return {b_.CreateSelect(b_.CreateFCmpOEQ(x, number(0)), x, result.value), result.unusual};
  }

  approximation cos(Value* x) const {
    Value* rounded = b_.CreateFAdd(fma(x, number(std::numbers::inv_pi), number(0.5)), rounder_);
    return sine(x, b_.CreateFSub(b_.CreateFSub(rounded, rounder_), number(0.5)), rounded);
  }

  /// For float only.
  approximation erf(Value* x) const {
    Value* square = b_.CreateFMul(x, x);
    Value* ratio = b_.CreateFDiv(polynomial(erf_numerator, square), polynomial(erf_denominator, square));
    Value* saturates = b_.CreateFCmpOGT(square, number(erf_saturation * erf_saturation));
    return {within_one(b_.CreateSelect(saturates, x, b_.CreateFMul(x, ratio)))};
  }

private:
  /// x is 2^exponent (1 + f), s is f / (2 + f), and log(1 + f) is 2 s + s^3 series.
  struct logarithm_parts {
    Value* exponent;
    Value* f;
    Value* s;
    Value* series;
  };

  /// e^x is fraction 2^n, and the low bits of `rounded` hold n.
  struct exponential_parts {
    Value* fraction;
    Value* n;
    Value* rounded;
  };

  Constant* number(double value) const { return ConstantFP::get(type_, value); }
  Value* bits(Value* value) const { return b_.CreateBitCast(value, bits_type_); }
  Value* real(Value* value) const { return b_.CreateBitCast(value, type_); }
  Value* fma(Value* x, Value* y, Value* z) const { return b_.CreateFMA(x, y, z); }
  Value* is_whole(Value* x) const {
    return b_.CreateFCmpOEQ(b_.CreateUnaryIntrinsic(Intrinsic::trunc, x), x);
  }

  /// True for NaN too.
  Value* reaches(Value* x, double magnitude) const {
    return b_.CreateFCmpUGE(b_.CreateUnaryIntrinsic(Intrinsic::fabs, x), number(magnitude));
  }

  /// Rounding must not take a value out of the range that programs rely on. NaN stays.
  Value* within_one(Value* x) const {
    Value* capped = b_.CreateSelect(b_.CreateFCmpOLT(number(1), x), number(1), x);
    return b_.CreateSelect(b_.CreateFCmpOGT(number(-1), capped), number(-1), capped);
  }

  Value* is_not_positive_normal(Value* x) const {
    Value* least = ConstantInt::get(bits_type_, 1ULL << precision_.fraction_bits);
    return b_.CreateICmpUGE(b_.CreateSub(bits(x), least),
                            b_.CreateSub(bits(ConstantFP::getInfinity(type_)), least));
  }

  /// The rounded sum and its error. `larger` may also be zero.
  std::pair<Value*, Value*> exact_sum(Value* larger, Value* smaller) const {
    Value* sum = b_.CreateFAdd(larger, smaller);
    return {sum, b_.CreateFAdd(b_.CreateFSub(larger, sum), smaller)};
  }

  Value* polynomial(ArrayRef<double> coefficients, Value* x) const {
    Value* sum = number(coefficients.back());
    for (const double coefficient : reverse(coefficients.drop_back())) sum = fma(sum, x, number(coefficient));
    return sum;
  }

  /// `low` adds to `x`, and may be null.
  exponential_parts exponential(Value* x, Value* low) const {
    Value* rounded = fma(x, number(std::numbers::log2e), rounder_);
    Value* n = b_.CreateFSub(rounded, rounder_);
    Value* r = fma(n, number(-precision_.ln2[0]), x);
    r = low ? b_.CreateFAdd(r, fma(n, number(-precision_.ln2[1]), low))
            : fma(n, number(-precision_.ln2[1]), r);
    return {fma(fma(polynomial(precision_.exponential, r), r, number(1)), r, number(1)), n, rounded};
  }

  /// Each half of the exponent makes a normal number, and only the second product rounds.
  Value* scale_in_halves(Value* fraction, Value* rounded) const {
    const auto power_of_two = [&](Value* n) {
      return real(b_.CreateAdd(b_.CreateShl(n, precision_.fraction_bits), bits(number(1))));
    };
    Value* half = b_.CreateLShr(bits(rounded), 1);
    return b_.CreateFMul(b_.CreateFMul(fraction, power_of_two(half)),
                         power_of_two(b_.CreateSub(bits(rounded), half)));
  }

  logarithm_parts reduce_logarithm(Value* x) const {
    // This carries into the exponent just where the fraction passes the square root of 2.
    Value* shifted =
        b_.CreateAdd(bits(x), b_.CreateSub(bits(number(1)), bits(number(std::numbers::sqrt2 / 2))));
    Value* fraction = b_.CreateAnd(shifted, (1ULL << precision_.fraction_bits) - 1);
    Value* f = b_.CreateFSub(real(b_.CreateAdd(fraction, bits(number(std::numbers::sqrt2 / 2)))), number(1));
    const auto plus_rounder = [&](Value* value) {
      return real(b_.CreateOr(b_.CreateLShr(value, precision_.fraction_bits), bits(rounder_)));
    };
    Value* s = b_.CreateFDiv(f, b_.CreateFAdd(f, number(2)));
    return {b_.CreateFSub(plus_rounder(shifted), plus_rounder(bits(number(1)))), f, s,
            polynomial(precision_.logarithm, b_.CreateFMul(s, s))};
  }

  /// The sine of x less `half_turns` times pi, negated if the lowest bit of `parity` is set.
  approximation sine(Value* x, Value* half_turns, Value* parity) const {
    Value* r = x;
    for (const double part : precision_.pi) r = fma(half_turns, number(-part), r);
    Value* square = b_.CreateFMul(r, r);
    Value* value = within_one(fma(b_.CreateFMul(polynomial(precision_.sine, square), square), r, r));
    return {real(b_.CreateXor(bits(value), b_.CreateShl(bits(parity), type_->getScalarSizeInBits() - 1))),
            reaches(x, precision_.largest_angle)};
  }

  IRBuilderBase& b_;
  Type* type_;
  Type* bits_type_;
  const precision precision_;
  /// Adding this rounds a number to a whole one, which the low bits of the sum then hold.
  Constant* rounder_;
};

}  // namespace

std::optional<approximation> approximate(IRBuilderBase& builder, StringRef function,
                                         ArrayRef<Value*> arguments, scaling scale) {
  const approximator maths(builder, arguments[0]->getType());
  if (function == "exp") return maths.exp(arguments[0], scale);
  if (function == "log") return maths.log(arguments[0]);
  if (function == "pow") return maths.pow(arguments[0], arguments[1]);
  if (function == "sin") return maths.sin(arguments[0]);
  if (function == "cos") return maths.cos(arguments[0]);
  if (function == "erf" && arguments[0]->getType()->getScalarType()->isFloatTy())
    return maths.erf(arguments[0]);
  return std::nullopt;
}

}  // namespace spoke::codegen::cpu
