// Each fault here was seen in ptxas 13.0, which the driver also contains.
#include "codegen/ptx/assembler_faults.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Regex.h>

#include <array>

namespace spoke::codegen::ptx {
namespace {

struct rewrite {
  /// How the instruction starts, which spares most lines the pattern.
  llvm::StringRef start;
  llvm::Regex pattern;
  std::string replacement;
};

auto make_rewrites() {
  return std::to_array<rewrite>({
      // LLVM stores the low bits of a register with a narrow `st`. If a floating-point instruction wrote the
      // register, ptxas stores its value converted to an integer instead.
      {"st.", llvm::Regex(R"(^(st\..*b8[[:blank:]]+\[.*\], )(%rs[0-9]+);$)"),
       R"(.reg .b16 %low; cvt.u8.u16 %low, \2; \1%low;)"},
      {"st.", llvm::Regex(R"(^(st\..*b(8|16)[[:blank:]]+\[.*\], )(%r[0-9]+);$)"),
       R"(.reg .b16 %low; cvt.u\2.u32 %low, \3; \1%low;)"},
      {"st.", llvm::Regex(R"(^(st\..*b(8|16)[[:blank:]]+\[.*\], )(%rd[0-9]+);$)"),
       R"(.reg .b16 %low; cvt.u\2.u64 %low, \3; \1%low;)"},
      {"st.", llvm::Regex(R"(^(st\..*b32[[:blank:]]+\[.*\], )(%rd[0-9]+);$)"),
       R"(.reg .b32 %low; cvt.u32.u64 %low, \2; \1%low;)"},

      // If the condition compares the low halves of two registers, ptxas makes a choice between them a 32-bit
      // minimum or maximum, and loses the high half.
      {"selp.b64", llvm::Regex(R"(^selp\.b64[[:blank:]]+(%rd[0-9]+), (%rd[0-9]+), (%rd[0-9]+), (.*);$)"),
       R"(.reg .b32 %half<4>; mov.b64 {%half0, %half1}, \2; mov.b64 {%half2, %half3}, \3;)"
       R"( selp.b32 %half0, %half0, %half2, \4; selp.b32 %half1, %half1, %half3, \4;)"
       R"( mov.b64 \1, {%half0, %half1};)"},

      // ptxas merges a 16-bit minimum or maximum with a comparison after it, and gets the wrong condition.
      {"m", llvm::Regex(R"(^(min|max)\.([su])16[[:blank:]]+(.*), (.*), (.*);$)"),
       R"(.reg .b16 %narrow<2>; .reg .b32 %wide<2>; mov.b16 %narrow0, \4; mov.b16 %narrow1, \5;)"
       R"( cvt.\g<2>32.\g<2>16 %wide0, %narrow0; cvt.\g<2>32.\g<2>16 %wide1, %narrow1;)"
       R"( \1.\g<2>32 %wide0, %wide0, %wide1; cvt.u16.u32 \3, %wide0;)"},

  });
}

/// The leading 32 bits, with a last bit that stands for all that follow, round as the whole does.
llvm::Value* round_through_32_bits(llvm::CastInst& conversion) {
  llvm::IRBuilder<> builder(&conversion);
  llvm::Type* result = conversion.getType();
  llvm::Type* word = result->getWithNewType(builder.getInt32Ty());
  const auto constant = [&](std::uint32_t value) { return llvm::ConstantInt::get(word, value); };
  const auto high_word = [&](llvm::Value* both) {
    return builder.CreateTrunc(builder.CreateLShr(both, 32), word);
  };
  const bool is_signed = llvm::isa<llvm::SIToFPInst>(conversion);

  llvm::Value* whole = builder.CreateIntCast(conversion.getOperand(0),
                                             result->getWithNewType(builder.getInt64Ty()), is_signed);
  llvm::Value* sign = is_signed ? builder.CreateAnd(high_word(whole), 1U << 31) : constant(0);
  if (is_signed) whole = builder.CreateBinaryIntrinsic(llvm::Intrinsic::abs, whole, builder.getFalse());
  llvm::Value* zeros =
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, high_word(whole), builder.getFalse());
  whole = builder.CreateShl(whole, builder.CreateZExt(zeros, whole->getType()));
  llvm::Value* sticky =
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, builder.CreateTrunc(whole, word), constant(1));
  llvm::Value* leading = builder.CreateUIToFP(builder.CreateOr(high_word(whole), sticky), result);
  llvm::Value* scale =
      builder.CreateOr(builder.CreateShl(builder.CreateSub(constant(127 + 32), zeros), 23), sign);
  return builder.CreateFMul(leading, builder.CreateBitCast(scale, result));
}

}  // namespace

// If a 64-bit integer is the same throughout a warp, ptxas may repeat its conversion to a float after it has
// reused the register that held the high half.
void split_wide_conversions(kernel_module& kernel) {
  for (llvm::Function& function : *kernel.module) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (!llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(instruction) ||
          !instruction.getType()->getScalarType()->isFloatTy())
        continue;
      const unsigned bits = instruction.getOperand(0)->getType()->getScalarSizeInBits();
      if (bits <= 32 || bits > 64) continue;
      instruction.replaceAllUsesWith(round_through_32_bits(llvm::cast<llvm::CastInst>(instruction)));
      instruction.eraseFromParent();
    }
  }
}

std::string avoid_assembler_faults(llvm::StringRef ptx) {
  const auto rewrites = make_rewrites();
  std::string result;
  for (const llvm::StringRef line : llvm::split(ptx, '\n')) {
    const llvm::StringRef instruction = line.ltrim();
    const auto* found = llvm::find_if(rewrites, [&](const rewrite& candidate) {
      return instruction.starts_with(candidate.start) && candidate.pattern.match(instruction);
    });
    result += found == rewrites.end() ? (line + "\n").str()
                                      : "\t{ " + found->pattern.sub(found->replacement, instruction) + " }\n";
  }
  return result;
}

}  // namespace spoke::codegen::ptx
