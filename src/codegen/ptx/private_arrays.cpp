#include "codegen/ptx/private_arrays.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/gpu/entry.hpp"
#include "codegen/ptx/machine.hpp"
#include "codegen/ptx/small_launches.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spoke::codegen::ptx {
namespace {

using llvm::AllocaInst;
using llvm::Instruction;
using llvm::Value;

constexpr llvm::StringLiteral seldom_used = "spoke.seldom_used";

/// For each work-item. A multiprocessor that is full of threads has about this much for each.
constexpr std::uint64_t most_bytes = 64;
/// Before it, shared memory and the cache were not one store, which grows at the other's expense.
constexpr unsigned oldest_architecture = 70;
/// What every GPU gives a block.
constexpr std::uint64_t most_block_bytes = 48 << 10;
constexpr std::uint64_t bank_bytes = 4;

bool derives_pointer(const Value* user) {
  return llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user) && user->getType()->isPointerTy();
}

/// Whether every use is an access whose address can be rewritten. Raises `widest` to their largest element.
bool is_only_accessed(const Instruction& pointer, std::uint64_t& widest) {
  return llvm::all_of(pointer.uses(), [&](const llvm::Use& use) {
    const auto* user = llvm::cast<Instruction>(use.getUser());
    if (derives_pointer(user)) return is_only_accessed(*user, widest);
    if (user->isLifetimeStartOrEnd() || llvm::isa<llvm::MemSetInst>(user)) return !user->isVolatile();
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(user) || user->isAtomic() || user->isVolatile() ||
        use.getOperandNo() != user->getNumOperands() - 1)
      return false;
    llvm::Type* element = llvm::getLoadStoreType(user)->getScalarType();
    if (user->getDataLayout().getTypeStoreSize(element) > bank_bytes) widest = 2 * bank_bytes;
    return true;
  });
}

void redirect(Instruction& pointer, Value* shared, llvm::Align most) {
  for (llvm::User* one : llvm::make_early_inc_range(pointer.users())) {
    auto* user = llvm::cast<Instruction>(one);
    llvm::IRBuilder<> builder(user);
    if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
      const llvm::SmallVector<Value*> indices(step->indices());
      redirect(*step, builder.CreateGEP(step->getSourceElementType(), shared, indices), most);
    } else if (derives_pointer(user)) {
      redirect(*user, shared, most);
    } else if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(user)) {
      builder.CreateMemSet(shared, fill->getValue(), fill->getLength(),
                           std::min(fill->getDestAlign().valueOrOne(), most));
      fill->eraseFromParent();
    } else if (user->isLifetimeStartOrEnd()) {
      user->eraseFromParent();
    } else {
      user->setOperand(user->getNumOperands() - 1, shared);
      llvm::setLoadStoreAlignment(user, std::min(llvm::getLoadStoreAlignment(user), most));
    }
  }
  pointer.eraseFromParent();
}

struct placement {
  std::vector<std::pair<AllocaInst*, std::uint64_t>> offsets;
  std::uint64_t alignment = bank_bytes;
  std::uint64_t end = 0;

  /// An odd number of elements, so that neighbouring threads start in different banks.
  std::uint64_t stride() const { return (llvm::divideCeil(end, alignment) | 1) * alignment; }
};

placement place_arrays(llvm::Function& function, std::uint64_t room) {
  placement placed;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* array = llvm::dyn_cast<AllocaInst>(&instruction);
    if (!array || !array->isStaticAlloca() || array->hasMetadata(seldom_used)) continue;
    const std::uint64_t bytes =
        array->getAllocationSize(function.getDataLayout()).value_or(llvm::TypeSize::getZero());
    const std::uint64_t start = llvm::alignTo(placed.end, 2 * bank_bytes);
    std::uint64_t widest = placed.alignment;
    if (start + bytes > room || !is_only_accessed(*array, widest)) continue;
    placed.offsets.emplace_back(array, start);
    placed.alignment = widest;
    placed.end = start + bytes;
  }
  return placed;
}

Value* rank_in_block(llvm::IRBuilder<>& builder) {
  return rank_in_group(
      builder, [&](unsigned axis) { return builder.CreateIntrinsic(thread_index[axis], {}); },
      [&](unsigned axis) { return builder.CreateIntrinsic(thread_count[axis], {}); });
}

}  // namespace

void mark_as_seldom_used(llvm::Function& function) {
  for (Instruction& variable : llvm::instructions(function)) {
    if (llvm::isa<AllocaInst>(variable))
      variable.setMetadata(seldom_used, llvm::MDNode::get(function.getContext(), {}));
  }
}

void move_arrays_to_shared_memory(kernel_module& kernel) {
  const std::uint64_t threads = most_block_threads(kernel);
  const format::ptx_facts& layout = kernel.facts.ptx;
  if (!kernel.job.variant.is_specialised() || architecture_of(kernel.job.target) < oldest_architecture ||
      threads == 0 || layout.coarsens_within_group || layout.rectangle_width > 1 ||
      llvm::any_of(kernel.module->globals(),
                   [](const llvm::GlobalVariable& one) { return one.getAddressSpace() == shared_space; }))
    return;
  llvm::GlobalVariable* shared = nullptr;
  for (llvm::Function* function : defined_functions(*kernel.module)) {
    if (!function->hasKernelCallingConv()) continue;
    const std::uint64_t items = function == kernel.entry ? 1 : layout.coarsening;
    const placement placed = place_arrays(*function, most_bytes * items);
    if (placed.offsets.empty() || threads * placed.stride() > most_block_bytes) continue;
    if (!shared) shared = declare_shared_memory(*kernel.module);
    llvm::IRBuilder<> builder(&function->getEntryBlock(), function->getEntryBlock().begin());
    Value* own = builder.CreatePtrAdd(
        shared, builder.CreateMul(rank_in_block(builder), builder.getInt32(placed.stride())));
    for (const auto [array, offset] : placed.offsets) {
      builder.SetInsertPoint(array);
      redirect(*array, builder.CreatePtrAdd(own, builder.getInt32(offset)), llvm::Align(placed.alignment));
    }
    // A coarse launch gets this much for each of a thread's work-items.
    kernel.facts.static_local_bytes =
        std::max(kernel.facts.static_local_bytes, llvm::divideCeil(threads * placed.stride(), items));
  }
  if (shared) kernel.report("private arrays are kept in shared memory");
}

}  // namespace spoke::codegen::ptx
