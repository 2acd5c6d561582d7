// Vectorised copies of kept functions. A copy takes a mask, and each argument as a vector or, where its
// pattern is certain, as lane 0's value.
#pragma once

#include "codegen/cpu/lanes/lane_builder.hpp"

#include <deque>

namespace spoke::codegen::cpu {

class vector_functions {
public:
  explicit vector_functions(processor& cpu) : cpu_(cpu) {}

  /// Returns the results, if there are any. The copy that it calls has no body until `define_all`.
  llvm::Value* emit_call(lane_builder& lanes, llvm::CallInst& call);

  void define_all();

private:
  struct copy {
    llvm::Function* scalar;
    unsigned width;
    std::vector<lane_pattern> parameters;
    llvm::Function* vector;
  };

  const copy& copy_for(const lane_builder& lanes, llvm::Function& scalar,
                       std::vector<lane_pattern> parameters);
  llvm::Function& model_of(llvm::Function& scalar);
  void define(const copy& wanted);

  processor& cpu_;
  std::deque<copy> copies_;
  llvm::DenseMap<std::pair<llvm::Function*, unsigned>, llvm::SmallVector<const copy*>> by_width_;
  /// What the vectoriser reads: the function, with its lane and the width as two more parameters.
  llvm::DenseMap<llvm::Function*, llvm::Function*> models_;
};

}  // namespace spoke::codegen::cpu
