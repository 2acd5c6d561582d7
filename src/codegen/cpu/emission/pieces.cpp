#include "codegen/cpu/emission/pieces.hpp"

#include "codegen/core/errors.hpp"
#include "codegen/cpu/scalar/prepare.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include <map>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

// In instructions.
constexpr unsigned longest_whole_function = 6000;
constexpr unsigned usual_piece = 1000;
constexpr unsigned shortest_piece = 100;
constexpr unsigned longest_block = 250;

/// Blocks that are entered only through the first.
struct piece {
  SmallSetVector<BasicBlock*, 16> blocks;
  /// The innermost loop around it.
  const Loop* level = nullptr;
  unsigned size = 0;
};

void shorten_blocks(Function& function) {
  for (BasicBlock& block : function) {
    unsigned length = 0;
    for (Instruction& instruction : block) length += isa<PHINode, AllocaInst>(instruction) ? 0 : 1;
    // From the end, so that each instruction moves once.
    for (; length > longest_block + 1; length -= longest_block)
      block.splitBasicBlock(std::prev(block.end(), longest_block + 1));
  }
}

class cutter {
public:
  cutter(Function& function, const LoopInfo& loops) : function_(function), loops_(loops) {
    for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
      const Loop* loop = loops.getLoopFor(block);
      order_[loop].push_back(block);
      if (loops.isLoopHeader(block)) order_[loop->getParentLoop()].push_back(block);
    }
    divide(nullptr);
    for (const auto& [number, each] : enumerate(pieces_)) {
      for (const BasicBlock* block : each.blocks) numbers_[block] = number;
    }
  }

  void cut() {
    AllocaInst* frame =
        IRBuilder<>(&function_.front().front()).CreateAlloca(Type::getInt8Ty(function_.getContext()));
    for (std::size_t number = 0; number < pieces_.size(); ++number) {
      if (pieces_[number].size >= shortest_piece) send_results_through(*frame, number);
    }
    frame->setAllocatedType(ArrayType::get(frame->getAllocatedType(), frame_bytes_));
    frame->setAlignment(Align(64));

    const CodeExtractorAnalysisCache cache(function_);
    for (const piece& each : pieces_) {
      if (each.size < shortest_piece) continue;
      Function* made = CodeExtractor(each.blocks.getArrayRef()).extractCodeRegion(cache);
      invariant(made != nullptr, "a piece has one entry");
      made->addFnAttr(Attribute::NoInline);
      for (const Use& argument : cast<CallInst>(made->user_back())->args()) {
        if (argument == frame) made->addParamAttr(argument.getOperandNo(), Attribute::NoAlias);
      }
    }
  }

private:
  /// Lists pieces in an order in which one turn of `level` may run them.
  void divide(const Loop* level) {
    bool is_open = false;
    for (BasicBlock* first : order_[level]) {
      const Loop* inner = loops_.getLoopFor(first);
      const ArrayRef<BasicBlock*> blocks = inner == level ? ArrayRef(first) : inner->getBlocks();
      unsigned size = 0;
      for (const BasicBlock* block : blocks) size += block->size();
      if (inner != level && size > usual_piece) {
        divide(inner);
        is_open = false;
        continue;
      }
      const bool stays = first->isEntryBlock() || (level && first == level->getHeader()) || succ_empty(first);
      const bool continues =
          is_open && !stays && pieces_.back().size < usual_piece &&
          all_of(
              predecessors(first),
              [&](BasicBlock* before) {
                return pieces_.back().blocks.contains(before) || (inner != level && inner->contains(before));
              });
      if (!continues) pieces_.push_back({.blocks = {}, .level = level});
      pieces_.back().blocks.insert_range(blocks);
      if (!stays) pieces_.back().size += size;
      is_open = !stays;
    }
  }

  /// As arguments and results, values would make the caller as long as the pieces.
  void send_results_through(AllocaInst& frame, std::size_t number) {
    const piece& home = pieces_[number];
    for (BasicBlock* block : home.blocks) {
      for (Instruction* value : to_vector(make_pointer_range(*block))) {
        SmallVector<Use*> outside;
        std::size_t last = number;
        for (Use& use : value->uses()) {
          const std::size_t reader = numbers_.at(block_of(use));
          if (reader == number) continue;
          outside.push_back(&use);
          last = std::max(last, pieces_[reader].level == home.level ? reader : SIZE_MAX);
        }
        if (outside.empty()) continue;

        const std::uint64_t offset = place_for(value->getType(), number, last);
        const Align alignment = alignment_of(value->getType());
        IRBuilder<> builder(block, *value->getInsertionPointAfterDef());
        const auto address = [&] { return builder.CreateInBoundsPtrAdd(&frame, builder.getInt64(offset)); };
        builder.CreateAlignedStore(value, address(), alignment);
        // A phi must get one value from each block.
        DenseMap<BasicBlock*, Value*> at_end;
        for (Use* use : outside) {
          const bool is_phi = isa<PHINode>(use->getUser());
          builder.SetInsertPoint(is_phi ? block_of(*use)->getTerminator()
                                        : cast<Instruction>(use->getUser()));
          Value* loaded = is_phi ? at_end.lookup(block_of(*use)) : nullptr;
          if (!loaded) loaded = builder.CreateAlignedLoad(value->getType(), address(), alignment);
          if (is_phi) at_end[block_of(*use)] = loaded;
          use->set(loaded);
        }
      }
    }
  }

  Align alignment_of(Type* type) const {
    return std::min(function_.getDataLayout().getPrefTypeAlign(type), Align(64));
  }

  /// For a value that lives from one piece to another. Places are used again, which keeps the frame in cache.
  std::uint64_t place_for(Type* type, std::size_t first, std::size_t last) {
    std::multimap<std::size_t, std::uint64_t>& by_last_reader = places_[{pieces_[first].level, type}];
    std::uint64_t offset = 0;
    if (!by_last_reader.empty() && by_last_reader.begin()->first < first) {
      offset = by_last_reader.extract(by_last_reader.begin()).mapped();
    } else {
      offset = alignTo(frame_bytes_, alignment_of(type));
      frame_bytes_ = offset + function_.getDataLayout().getTypeAllocSize(type);
    }
    by_last_reader.emplace(last, offset);
    return offset;
  }

  Function& function_;
  const LoopInfo& loops_;
  /// The blocks of each loop, with only the headers of its inner loops.
  std::map<const Loop*, std::vector<BasicBlock*>> order_;
  std::vector<piece> pieces_;
  DenseMap<const BasicBlock*, std::size_t> numbers_;
  std::map<std::pair<const Loop*, Type*>, std::multimap<std::size_t, std::uint64_t>> places_;
  std::uint64_t frame_bytes_ = 0;
};

/// Private memory is told from other memory by the bounds of the frame.
bool looks_at_frame(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == Intrinsic::frameaddress;
}

}  // namespace

void cut_into_pieces(Function& function, processor& cpu) {
  if (function.getInstructionCount() <= longest_whole_function) return;
  cpu.run(function, "sroa,early-cse,adce,simplifycfg,unreachableblockelim");
  if (function.getInstructionCount() <= longest_whole_function ||
      any_of(instructions(function), looks_at_frame))
    return;
  shorten_blocks(function);
  cutter(function, cpu.loops(function)).cut();
  cpu.forget(function);
}

}  // namespace spoke::codegen::cpu
