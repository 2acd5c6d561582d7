// How each value of a region differs from lane to lane.
//
// Much of what is regular about a kernel cannot be proved: `int i = id` may wrap, `i < n` changes its answer
// somewhere, `i / n` steps once in a while. Such a value gets its usual pattern together with a guard, a
// scalar test that the pattern holds for the lanes at hand. If the region has changed nothing yet, a guard
// that fails can abandon it, to be restarted in a version that assumes less; from there on the pattern is
// certain. Otherwise the guard travels with the value, and whoever relies on the pattern tests it.
#pragma once

#include "codegen/cpu/lanes/schedule.hpp"
#include "codegen/cpu/scalar/processor.hpp"

namespace spoke::codegen::cpu {

struct lane_pattern {
  /// Lane `i` holds lane 0's value plus `i * stride`. Pointers count in bytes. Unset if there is no pattern.
  std::optional<std::int64_t> stride;
  /// The stride holds only if the value's guard does.
  bool guarded = false;

  static lane_pattern uniform() { return {0}; }
  static lane_pattern varying() { return {}; }

  bool is_certain() const { return stride && !guarded; }
  bool is_uniform() const { return stride == 0 && !guarded; }
  friend bool operator==(const lane_pattern&, const lane_pattern&) = default;
};

/// What becomes of a region that has changed nothing yet, when a guard fails.
enum class recovery {
  /// Nothing: guards travel with their values.
  none,
  /// Where a quotient steps between two lanes, as at the end of a row, it starts again with only the lanes
  /// before the step. Other guards travel.
  shorten,
  /// It is abandoned for another version.
  abandon,
};

/// Which work-items are compared.
struct lane_set {
  /// Neighbours along `axis`; or 0 for all the work-items of a group, whose values are uniform or not.
  unsigned width = 0;
  unsigned axis = 0;
  recovery on_failure = recovery::none;
  /// For a kept function, the pattern of each parameter.
  std::vector<lane_pattern> parameters = {};
};

/// Whether an index feeds one of these kinds of instruction, through a few steps of arithmetic.
template <typename... Kinds>
bool leads_to(const llvm::Instruction& index, unsigned steps = 8) {
  return steps != 0 && llvm::any_of(index.users(), [&](const llvm::User* user) {
           const bool continues = user->getType()->isIntegerTy() && !llvm::isa<llvm::CmpInst>(user);
           return llvm::isa<Kinds...>(user) ||
                  (continues && leads_to<Kinds...>(llvm::cast<llvm::Instruction>(*user), steps - 1));
         });
}

class pattern_analysis {
public:
  /// The region must be in the form that `make_structured` leaves, and must not change while this lives.
  pattern_analysis(llvm::Function& region, processor& cpu, const lane_set& lanes);

  llvm::Function& region;
  const lane_set lanes;
  const llvm::LoopInfo& loops;
  llvm::ScalarEvolution& evolution;

  lane_pattern operator[](const llvm::Value* value) const;
  const schedule& control() const { return schedule_; }

  /// Whether the instruction's own guard restarts the region when it fails.
  bool restarts_at(const llvm::Instruction* instruction) const { return restarts_.contains(instruction); }
  bool ever_restarts() const { return !restarts_.empty(); }
  bool shortens() const { return lanes.on_failure == recovery::shorten && ever_restarts(); }

private:
  lane_pattern of_parameter(const llvm::Argument&) const;
  std::optional<lane_pattern> of_phi(const llvm::PHINode&) const;
  lane_pattern of_instruction(llvm::Instruction&, bool may_restart);
  bool guard_is_likely(llvm::Instruction&) const;
  bool propagate();

  schedule schedule_;
  llvm::DenseMap<const llvm::Value*, lane_pattern> patterns_;
  llvm::DenseSet<const llvm::Instruction*> restarts_;
  /// Whether the work-items may take turns, and so find different values at one address.
  const bool takes_locks_;
};

}  // namespace spoke::codegen::cpu
