// Each fault here was seen in ptxas 13.0, which the driver also contains.
#include "codegen/ptx/assembler_faults.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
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

/// Rounds \2 to a float in \1, once `split` has set %magnitude and the %sign bit. The leading 32 bits, with a
/// last bit that stands for all that follow, round as the whole does.
std::string round_through_32_bits(const std::string& split) {
  return ".reg .b64 %magnitude; .reg .b32 %low, %high, %zeros, %scale, %sign; " + split +
         " mov.b64 {%low, %high}, %magnitude; clz.b32 %zeros, %high; shl.b64 %magnitude, %magnitude, %zeros;"
         " mov.b64 {%low, %high}, %magnitude; min.u32 %low, %low, 1; or.b32 %high, %high, %low;"
         " cvt.rn.f32.u32 %high, %high; sub.u32 %scale, 127 + 32, %zeros; shl.b32 %scale, %scale, 23;"
         R"( or.b32 %scale, %scale, %sign; mul.rn.f32 \1, %high, %scale;)";
}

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

      // If a 64-bit integer is the same throughout a warp, ptxas may repeat its conversion to a float after
      // it has reused the register that held the high half.
      {"cvt.rn.f32.u64", llvm::Regex(R"(^[^%]*(%.*), (.*);$)"),
       round_through_32_bits(R"(mov.b64 %magnitude, \2; mov.b32 %sign, 0;)")},
      {"cvt.rn.f32.s64", llvm::Regex(R"(^[^%]*(%.*), (.*);$)"),
       round_through_32_bits(R"(mov.b64 %magnitude, \2; mov.b64 {%low, %sign}, %magnitude;)"
                             " and.b32 %sign, %sign, 0x80000000; abs.s64 %magnitude, %magnitude;")},
  });
}

}  // namespace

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
