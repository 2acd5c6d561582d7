#include "codegen/check/accesses.hpp"

#include "codegen/check/source.hpp"
#include "codegen/core/builtins.hpp"
#include "codegen/core/functions.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spoke::codegen::check {
namespace {

using format::access_kind;
using llvm::Instruction;
using llvm::Value;

/// Whether the instruction only rearranges or passes on the bits of `use`.
bool passes_on(const llvm::Use& use) {
  const auto& user = llvm::cast<Instruction>(*use.getUser());
  if (llvm::isa<llvm::SelectInst>(user)) return use.getOperandNo() != 0;
  const auto which = builtin_of(user);
  return which == builtin::shuffle32 || which == builtin::shuffle64 || which == builtin::segment_shuffle ||
         user.isBitwiseLogicOp() || user.isShift() ||
         llvm::isa<llvm::PHINode, llvm::BitCastInst, llvm::ZExtInst, llvm::TruncInst, llvm::InsertValueInst,
                   llvm::ExtractValueInst, llvm::InsertElementInst, llvm::ExtractElementInst,
                   llvm::ShuffleVectorInst>(user);
}

bool is_only_moved(const llvm::LoadInst& load) {
  llvm::SmallSetVector<const Value*, 8> carriers;
  carriers.insert(&load);
  for (std::size_t next = 0; next < carriers.size(); ++next) {
    for (const llvm::Use& use : carriers[next]->uses()) {
      if (llvm::isa<llvm::StoreInst>(use.getUser()) && use.getOperandNo() == 0) continue;
      if (!passes_on(use)) return false;
      carriers.insert(use.getUser());
    }
  }
  return true;
}

/// Setting a bit-field or one element of a vector reads the rest and writes it back.
bool is_partial_update(const llvm::LoadInst& load) {
  if (!load.hasOneUse()) return false;
  const Instruction* user = load.user_back();
  const bool clears_bits =
      user->getOpcode() == Instruction::And && llvm::isa<llvm::Constant>(user->getOperand(1));
  if (!clears_bits && !llvm::isa<llvm::InsertElementInst, llvm::ShuffleVectorInst>(user)) return false;
  if (user->hasOneUse() && user->user_back()->getOpcode() == Instruction::Or) user = user->user_back();
  return user->hasOneUse() && llvm::getLoadStorePointerOperand(user->user_back()) == load.getPointerOperand();
}

access_kind kind_of(const llvm::LoadInst& load) {
  if (load.isAtomic()) return access_kind::atomic_read;
  const bool moves = is_source_read(load) ? is_partial_update(load) : is_only_moved(load);
  return moves ? access_kind::move : access_kind::read;
}

access_kind kind_of_atomic(const llvm::CallInst& call) {
  const auto operation = constant_argument<atomic_op>(call, 0);
  if (operation == atomic_op::load) return access_kind::atomic_read;
  const bool only_writes =
      operation == atomic_op::store || (operation == atomic_op::exchange && call.use_empty());
  return only_writes ? access_kind::atomic_write : access_kind::atomic_update;
}

/// The subscript, if `address` is `array[index]` for a built-in array. An array of one element may stand for
/// a longer one at the end of a structure.
std::optional<subscript> array_subscript(const llvm::GetElementPtrInst& address) {
  const auto* array = llvm::dyn_cast<llvm::ArrayType>(address.getSourceElementType());
  if (array == nullptr || array->getNumElements() <= 1 || address.getNumIndices() != 2) return std::nullopt;
  llvm::IRBuilder<> constants(address.getContext());
  Value* index = address.getOperand(2);
  if (address.getOperand(1) != constants.getInt64(0) || !index->getType()->isIntegerTy(64))
    return std::nullopt;
  return subscript{constants.getInt32(format::array_dimension), index,
                   constants.getInt64(array->getNumElements())};
}

std::vector<subscript> subscripts_of(Value* address, const llvm::DataLayout& layout) {
  std::vector<subscript> found;
  for (;;) {
    llvm::APInt offset(64, 0);
    address = address->stripAndAccumulateConstantOffsets(layout, offset, true);
    // A program may step back from the address that is one past the end.
    if (offset.isNegative()) return found;
    const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(address);
    if (const auto index = element != nullptr ? array_subscript(*element) : std::nullopt) {
      found.push_back(*index);
    } else if (builtin_of(*address) == builtin::subscript) {
      const auto* call = llvm::cast<llvm::CallInst>(address);
      found.push_back({call->getArgOperand(1), call->getArgOperand(2), call->getArgOperand(3)});
    } else {
      return found;
    }
    address = llvm::cast<Instruction>(address)->getOperand(0);
  }
}

class finder {
public:
  explicit finder(llvm::Function& function) : function_(function) {}

  std::vector<access> find() && {
    for (Instruction& instruction : llvm::instructions(function_)) {
      if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
        add(load->getOperandUse(0), load->getType(), kind_of(*load), load->getOrdering());
      } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
        add(store->getOperandUse(1), store->getValueOperand()->getType(),
            store->isAtomic() ? access_kind::atomic_write : access_kind::write, store->getOrdering());
      } else if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
        add(update->getOperandUse(0), update->getType(), access_kind::atomic_update, update->getOrdering());
      } else if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
        add(swap->getOperandUse(0), swap->getNewValOperand()->getType(), access_kind::atomic_update,
            swap->getMergedOrdering());
      } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
        add_call(*call);
      }
    }
    for (access& each : found_) {
      // A copy that turns out to be empty may start one past the end.
      if (llvm::isa<llvm::Constant>(each.bytes))
        each.subscripts = subscripts_of(each.address->get(), function_.getDataLayout());
    }
    return std::move(found_);
  }

private:
  Value* size_of(llvm::Type* type) const {
    return llvm::ConstantInt::get(llvm::Type::getInt64Ty(type->getContext()),
                                  function_.getDataLayout().getTypeStoreSize(type));
  }

  void add(llvm::Use& address, llvm::Type* type, access_kind kind,
           llvm::AtomicOrdering ordering = llvm::AtomicOrdering::NotAtomic) {
    access& added = found_.emplace_back(&address, size_of(type), kind);
    if (ordering == llvm::AtomicOrdering::NotAtomic) return;
    std::tie(added.order, added.scope) = order_and_scope(function_.getContext(), ordering);
  }

  void add_call(llvm::CallInst& call) {
    const auto add_atomic = [&](unsigned address, access_kind kind) {
      found_.emplace_back(&call.getArgOperandUse(address), size_of(call.getType()), kind,
                          call.getArgOperand(3), call.getArgOperand(4));
    };
    const auto which = builtin_of(call);
    if (which == builtin::atomic32 || which == builtin::atomic64) {
      add_atomic(1, kind_of_atomic(call));
    } else if (which == builtin::compare_exchange32 || which == builtin::compare_exchange64) {
      add_atomic(0, access_kind::atomic_update);
    } else if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
      if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block)) {
        found_.emplace_back(&copy->getRawSourceUse(), copy->getLength(),
                            is_source_read(*copy) ? access_kind::read : access_kind::move);
      }
      found_.emplace_back(&block->getRawDestUse(), block->getLength(), access_kind::write);
    } else if (!kept_callee(call) && call.arg_size() > 1 &&
               call.getArgOperand(0)->getType()->isFloatingPointTy()) {
      add_maths_results(call);
    }
  }

  /// Some of the C library's maths functions return a second result through a pointer.
  void add_maths_results(llvm::CallInst& call) {
    const llvm::StringRef name = call.getCalledOperand()->getName();
    const bool gives_real = name.starts_with("modf") || name.starts_with("sincos");
    llvm::Type* type =
        gives_real ? call.getArgOperand(0)->getType() : llvm::Type::getInt32Ty(call.getContext());
    for (llvm::Use& argument : call.args()) {
      if (argument->getType()->isPointerTy()) add(argument, type, access_kind::write);
    }
  }

  llvm::Function& function_;
  std::vector<access> found_;
};

}  // namespace

std::vector<access> find_accesses(llvm::Function& function) { return finder(function).find(); }

std::pair<Value*, Value*> order_and_scope(llvm::LLVMContext& context, llvm::AtomicOrdering ordering) {
  const bool acquires = llvm::isAcquireOrStronger(ordering);
  const bool releases = llvm::isReleaseOrStronger(ordering);
  const order meaning =
      acquires ? (releases ? order::acq_rel : order::acquire) : (releases ? order::release : order::relaxed);
  llvm::IRBuilder<> builder(context);
  return {builder.getInt32(static_cast<int>(meaning)), builder.getInt32(static_cast<int>(scope::system))};
}

}  // namespace spoke::codegen::check
