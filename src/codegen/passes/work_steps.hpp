// Restates a kernel's integers and branches as the steps of format/work_model.hpp.
#pragma once

#include "codegen/core/kernel_module.hpp"
#include "format/work_model.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Operator.h>

#include <map>

namespace spoke::codegen {

class work_steps {
public:
  using step = std::uint32_t;

  work_steps(kernel_module& kernel, std::vector<format::work_step>& steps);

  /// Those that can be reached, each after all that lead to it.
  llvm::ArrayRef<llvm::BasicBlock*> blocks() const { return order_; }
  format::frequency frequency_of(const llvm::BasicBlock& block) const { return frequencies_.lookup(&block); }

  /// Its value in the sampled iteration of each loop.
  step of(llvm::Value* value) { return of(value, sampled_); }
  step constant(std::int64_t value) { return add(format::work_operation::constant, 0, 0, 0, value); }

private:
  static constexpr step unknown = 0;

  /// One iteration of `loop`, or without one, the sampled iterations of all.
  struct moment {
    const llvm::Loop* loop = nullptr;
    step iteration = unknown;
    llvm::DenseMap<const llvm::Value*, step> known;
  };

  step add(format::work_operation what, step a = 0, step b = 0, step c = 0, std::int64_t number = 0);

  void add_block(llvm::BasicBlock& block);
  step chance_of_edge(llvm::BasicBlock& from, const llvm::BasicBlock& to);
  step trips_of(const llvm::Loop& loop);

  step of(llvm::Value* value, moment& when);
  step natural(llvm::Value* value, moment& when);
  step computed(llvm::Instruction& instruction, moment& when);
  step compared(llvm::CmpInst::Predicate predicate, llvm::Value* left, llvm::Value* right, moment& when);
  step offset_of(const llvm::GEPOperator& address, moment& when);
  step of_call(llvm::CallInst& call, moment& when);
  step of_phi(llvm::PHINode& phi, moment& when);
  step of_counter(llvm::PHINode& phi, const llvm::Loop& loop, moment& when);

  const llvm::DataLayout& layout_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<llvm::BasicBlock*> order_;
  std::vector<format::work_step>& steps_;
  std::map<format::work_step, step> numbers_;
  llvm::DenseMap<const llvm::Value*, format::closure_field> fields_;
  llvm::DenseMap<const llvm::BasicBlock*, format::frequency> frequencies_;
  llvm::DenseMap<const llvm::Loop*, step> iterations_;
  moment sampled_;
  unsigned depth_ = 0;
};

}  // namespace spoke::codegen
