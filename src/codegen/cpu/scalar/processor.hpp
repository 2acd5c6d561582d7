// What the CPU target needs to know about the processor, and LLVM's passes and analyses set up for it.
#pragma once

#include "format/host.hpp"
#include "format/job.hpp"
#include "ir/pass_runner.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class AAResults;
class DominatorTree;
class Function;
class Loop;
class LoopInfo;
class ScalarEvolution;
class TargetMachine;
}  // namespace llvm

namespace spoke::codegen::cpu {

class processor {
public:
  explicit processor(const format::job& job);
  ~processor();

  llvm::TargetMachine& machine() const { return *machine_; }

  /// 128 (SSE or NEON), 256 (AVX2) or 512 (AVX-512).
  unsigned register_bits() const { return register_bits_; }
  unsigned register_count() const { return has_mask_registers() || format::host_is_arm ? 32 : 16; }
  /// How many 32-bit values a register holds.
  unsigned lanes() const { return register_bits_ / 32; }
  bool has_mask_registers() const { return register_bits_ == 512; }
  /// The width of the registers whose instructions and library functions decide floating-point results.
  unsigned arithmetic_bits() const { return arithmetic_bits_; }
  bool fuses() const { return arithmetic_bits_ >= 256 || format::host_is_arm; }
  /// Whether there are gathers, and masked loads and stores of some kind, for elements of this size.
  bool gathers(std::uint64_t bytes) const { return register_bits_ >= 256 && bytes >= 4; }
  bool scatters(std::uint64_t bytes) const { return has_mask_registers() && bytes >= 4; }

  /// Makes `function` use this processor's widest registers, and keeps a large frame from skipping a guard
  /// page.
  void claim(llvm::Function& function) const;

  /// Runs function passes, written as for `opt -passes=`.
  void run(llvm::Function& function, llvm::StringRef passes) { passes_.run(function, passes); }

  /// Unrolls loops of one function, whatever their trip counts, and tidies it.
  void unroll(llvm::ArrayRef<llvm::Loop*> loops, unsigned count);

  // Analyses are kept until passes run on their function or `forget` is called, which whoever else changes or
  // erases the function must do.
  llvm::DominatorTree& dominators(llvm::Function&);
  llvm::LoopInfo& loops(llvm::Function&);
  llvm::ScalarEvolution& evolution(llvm::Function&);
  llvm::AAResults& aliases(llvm::Function&);
  void forget(llvm::Function& function) { passes_.forget(function); }

private:
  std::unique_ptr<llvm::TargetMachine> machine_;
  ir::pass_runner passes_;
  unsigned register_bits_;
  unsigned arithmetic_bits_;
};

}  // namespace spoke::codegen::cpu
