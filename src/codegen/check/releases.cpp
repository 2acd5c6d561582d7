#include "codegen/check/releases.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace spoke::codegen::check {
namespace {

template <typename Enum>
bool may_reach(const llvm::Value* value, Enum least) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value);
  return constant == nullptr || static_cast<Enum>(constant->getZExtValue()) >= least;
}

/// Whether it makes a release of each later atomic write. A barrier does so if its scope is wider than its
/// own members.
bool is_release_fence(const llvm::Instruction* instruction) {
  if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(instruction))
    return llvm::isReleaseOrStronger(fence->getOrdering());
  const auto which = builtin_of(*instruction);
  return (which == builtin::fence && may_reach(instruction->getOperand(0), order::release)) ||
         (which == builtin::group_barrier && may_reach(instruction->getOperand(0), scope::device)) ||
         (which == builtin::sub_group_barrier && may_reach(instruction->getOperand(0), scope::work_group));
}

}  // namespace

bool may_release(llvm::Module& module, llvm::ArrayRef<access> accesses) {
  const bool has_fence = llvm::any_of(all_instructions(module), is_release_fence);
  return llvm::any_of(accesses, [&](const access& each) {
    return each.order != nullptr && each.kind != format::access_kind::atomic_read &&
           (has_fence || may_reach(each.order, order::release)) &&
           builtin_of(*llvm::getUnderlyingObject(each.address->get(), 0)) != builtin::workspace;
  });
}

}  // namespace spoke::codegen::check
