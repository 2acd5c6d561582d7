#include "codegen/cpu/emission/memory_access.hpp"

#include "codegen/cpu/planning/streaming.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

/// x86 shuffles most cheaply within blocks of this size.
constexpr unsigned block_bytes = 16;

class access_builder {
public:
  access_builder(lane_builder& lanes, const access_group& group, Value* streaming)
      : lanes_(lanes),
        group_(group),
        streaming_(streaming),
        source_(*group.leader.access),
        pointer_(getLoadStorePointerOperand(&source_)),
        bytes_(element_bytes(source_)),
        element_(lanes.getIntNTy(8 * bytes_)),
        type_(lanes.wide_type(getLoadStoreType(&source_))),
        // What the source promises may hold for its active lanes only.
        alignment_(commonAlignment(getLoadStoreAlignment(&source_), bytes_)),
        slice_lanes_(lanes_per_register(source_, lanes.width, lanes.cpu)) {}

  void load() {
    if (group_.members.size() > 1) {
      const SmallVector<Value*> values =
          group_.kind == access_kind::transposed ? load_transposed() : load_interleaved();
      for (const auto& [each, value] : zip(group_.members, values))
        lanes_.define(each.access, {.wide = from_bits(value, *each.access)});
      return;
    }
    const auto as_planned = [&]() -> Value* {
      switch (group_.kind) {
        case access_kind::uniform:
          return lanes_.CreateVectorSplat(
              lanes_.width, lanes_.copy(source_, [&](Value*) { return lanes_.first(pointer_); }));
        case access_kind::contiguous: return load_contiguous();
        case access_kind::interleaved: return from_bits(load_interleaved().front(), source_);
        case access_kind::permuted: return move_permuted();
        case access_kind::scattered: return gather();
        default: return lanes_.repeat(source_);
      }
    };
    lanes_.define(&source_, {.wide = lanes_.choose(guard(), as_planned, [&] { return gather(); })});
  }

  void store() {
    const auto as_planned = [&]() -> Value* {
      switch (group_.kind) {
        case access_kind::uniform: return store_last_lane();
        case access_kind::contiguous: return store_contiguous();
        case access_kind::interleaved: store_interleaved(); return nullptr;
        case access_kind::transposed: store_transposed(); return nullptr;
        case access_kind::permuted: return move_permuted();
        case access_kind::scattered: return scatter();
        default: return lanes_.repeat(source_);
      }
    };
    lanes_.choose(guard(), as_planned, [&] { return scatter(); });
  }

private:
  Value* guard() const {
    if (group_.kind == access_kind::permuted) {
      Value* position = group_.permutation.position;
      return lanes_.CreateAnd(lanes_.guard(position), lanes_.CreateIsNull(lanes_.CreateAnd(
                                                          lanes_.first(position), slice_lanes_ - 1)));
    }
    const bool relies_on_stride =
        is_contained({access_kind::uniform, access_kind::contiguous, access_kind::interleaved}, group_.kind);
    return relies_on_stride ? lanes_.guard(pointer_) : lanes_.getTrue();
  }

  std::int64_t stride() const { return *lanes_.patterns[pointer_].stride; }

  Value* with_aliasing(Value* access) const {
    auto& built = *cast<Instruction>(access);
    built.copyMetadata(source_, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
    // A group, or a structure's gaps, may cover other types.
    if (is_contained({access_kind::interleaved, access_kind::transposed, access_kind::permuted}, group_.kind))
      return access;
    built.copyMetadata(source_, {LLVMContext::MD_tbaa});
    if (isa<LoadInst>(built)) built.copyMetadata(source_, {LLVMContext::MD_invariant_load});
    return access;
  }

  Value* from_bits(Value* bits, const Instruction& load) const {
    return lanes_.CreateBitOrPointerCast(bits, lanes_.wide_type(load.getType()));
  }

  /// One register of what a member stores.
  Value* stored_bits(unsigned position, unsigned first_lane) const {
    Value* value = lanes_.wide(group_.members[position].access->getOperand(0));
    return slice(lanes_, lanes_.CreateBitOrPointerCast(value, lanes_.wide_type(element_)), first_lane,
                 slice_lanes_);
  }

  // Contiguous accesses.

  Value* lowest_address() const {
    return stride() > 0
               ? lanes_.first(pointer_)
               : lanes_.CreatePtrAdd(lanes_.first(pointer_), lanes_.getInt64(stride() * (lanes_.width - 1)));
  }

  Value* by_address(Value* vector) const {
    return stride() > 0 ? vector : lanes_.CreateVectorReverse(vector);
  }

  Value* load_contiguous() {
    Value* start = lowest_address();
    const auto whole = [&] {
      return by_address(with_aliasing(lanes_.CreateAlignedLoad(type_, start, alignment_)));
    };
    if (lanes_.is_unmasked()) return whole();
    const auto masked = [&] {
      if (!lanes_.cpu.has_mask_registers() && !lanes_.cpu.gathers(bytes_))
        return lanes_.repeat_in_loop(source_);
      return by_address(with_aliasing(lanes_.CreateMaskedLoad(
          type_, start, alignment_, by_address(lanes_.mask), Constant::getNullValue(type_))));
    };
    // A loop of AVX2's masked loads reads memory at a third of the speed on AMD's processors.
    const bool is_quick =
        lanes_.cpu.has_mask_registers() ||
        (lanes_.cpu.gathers(bytes_) && !lanes_.patterns.loops.getLoopFor(source_.getParent()));
    return is_quick ? masked() : lanes_.choose(lanes_.all(lanes_.mask), whole, masked);
  }

  Value* store_contiguous() {
    Value* start = lowest_address();
    Value* value = by_address(lanes_.wide(source_.getOperand(0)));
    const auto whole = [&] { return with_aliasing(lanes_.CreateAlignedStore(value, start, alignment_)); };
    const auto masked = [&] {
      return with_aliasing(lanes_.CreateMaskedStore(value, start, alignment_, by_address(lanes_.mask)));
    };
    const auto streamed = [&] {
      StoreInst* store = lanes_.CreateAlignedStore(value, start, Align(cache_line));
      store->setMetadata(LLVMContext::MD_nontemporal,
                         MDNode::get(lanes_.getContext(), ConstantAsMetadata::get(lanes_.getInt32(1))));
      return with_aliasing(store);
    };

    if (!lanes_.is_unmasked()) {
      if (lanes_.cpu.has_mask_registers()) return masked();
      // AVX2's masked store takes tens of cycles on AMD's processors.
      return lanes_.choose(lanes_.all(lanes_.mask), whole, [&] {
        return lanes_.cpu.gathers(bytes_) ? masked() : lanes_.repeat_in_loop(source_);
      });
    }
    if (!streaming_ || !can_stream(cast<StoreInst>(source_), lanes_.patterns)) return whole();
    Value* misalignment = lanes_.CreateAnd(lanes_.CreatePtrToInt(start, lanes_.getInt64Ty()), cache_line - 1);
    return lanes_.choose(lanes_.CreateAnd(streaming_, lanes_.CreateIsNull(misalignment)), streamed, whole);
  }

  Value* store_last_lane() {
    Value* active = lanes_.CreateZExt(lanes_.bits(lanes_.mask), lanes_.getInt64Ty());
    Value* last =
        lanes_.CreateXor(lanes_.CreateBinaryIntrinsic(Intrinsic::ctlz, active, lanes_.getTrue()), 63);
    return with_aliasing(lanes_.CreateAlignedStore(lanes_.lane(source_.getOperand(0), last),
                                                   lanes_.first(pointer_), alignment_));
  }

  // Interleaved accesses.

  /// The address of an element, counted from the group's first in the lane whose leader uses `address`.
  Value* element_at(Value* address, unsigned index) const {
    return lanes_.CreateConstGEP1_64(element_, address,
                                     static_cast<std::int64_t>(index) - group_.leader.position);
  }

  SmallVector<Value*> load_interleaved() {
    const unsigned step = stride() / bytes_;
    const unsigned count = slice_lanes_;
    auto* type = FixedVectorType::get(element_, count);
    // The last vector is moved back, so as not to read past the last member.
    const unsigned last_start = (lanes_.width - 1) * step + group_.span() - count;

    SmallVector<SmallVector<Value*>> slices(group_.members.size());
    for (unsigned first_lane = 0; first_lane < lanes_.width; first_lane += count) {
      for (SmallVector<Value*>& own : slices) own.push_back(PoisonValue::get(type));
      for (unsigned part = 0; part < step; ++part) {
        const unsigned offset = std::min(first_lane * step + part * count, last_start);
        Value* loaded = with_aliasing(
            lanes_.CreateAlignedLoad(type, element_at(lanes_.first(pointer_), offset), Align(1)));
        for (const auto& [each, own] : zip(group_.members, slices)) {
          SmallVector<int, 64> chosen = createSequentialMask(0, count, 0);
          for (unsigned lane = 0; lane < count; ++lane) {
            const unsigned wanted = lane * step + each.position;
            if (wanted / count == part) chosen[lane] = count + first_lane * step + wanted - offset;
          }
          own.back() = lanes_.CreateShuffleVector(own.back(), loaded, chosen);
        }
      }
    }
    return joined(slices);
  }

  SmallVector<Value*> joined(ArrayRef<SmallVector<Value*>> slices) const {
    SmallVector<Value*> values;
    for (const SmallVector<Value*>& own : slices) values.push_back(join(lanes_, own));
    return values;
  }

  void store_interleaved() {
    const unsigned step = group_.span();
    for (unsigned first_lane = 0; first_lane < lanes_.width; first_lane += slice_lanes_) {
      SmallVector<Value*> slices;
      for (unsigned position = 0; position < step; ++position)
        slices.push_back(stored_bits(position, first_lane));
      Value* woven =
          lanes_.CreateShuffleVector(join(lanes_, slices), createInterleaveMask(slice_lanes_, step));
      with_aliasing(
          lanes_.CreateAlignedStore(woven, element_at(lanes_.first(pointer_), first_lane * step), Align(1)));
    }
  }

  // Transposed accesses. Each lane moves a piece of `size` elements at a time. Row `r` holds the pieces of
  // lanes r, r + size and so on, which makes each square of pieces the transpose of the members' vectors.

  /// Inactive lanes point somewhere harmless, which is quicker than a branch for each.
  Value* harmless_addresses() const {
    if (lanes_.is_unmasked()) return lanes_.wide(pointer_);
    Value* spare = lanes_.CreatePtrAdd(
        lanes_.new_variable(ArrayType::get(lanes_.getInt8Ty(), 2 * cache_line)), lanes_.getInt64(cache_line));
    return lanes_.where_active(lanes_.wide(pointer_), lanes_.CreateVectorSplat(lanes_.width, spare));
  }

  /// Returns what gives the address of a lane.
  std::function<Value*(unsigned)> lane_addresses() const {
    if (lanes_.is_unmasked() && lanes_.patterns[pointer_].is_certain()) {
      return [this](unsigned lane) { return lanes_.lane(pointer_, lanes_.getInt32(lane)); };
    }
    AllocaInst* table = lanes_.spill(harmless_addresses());
    return [this, table](unsigned lane) { return lanes_.reload(table, lanes_.getInt32(lane)); };
  }

  void transpose(SmallVector<Value*>& rows) const {
    const unsigned size = rows.size();
    for (unsigned round = 1; round < size; round *= 2) {
      SmallVector<Value*> next;
      for (unsigned row = 0; row < size; ++row) {
        SmallVector<int, 16> chosen;
        for (unsigned lane = 0; lane < slice_lanes_; ++lane) {
          chosen.push_back(lane % 2 * slice_lanes_ + lane / size * size + row % 2 * (size / 2) +
                           lane % size / 2);
        }
        next.push_back(lanes_.CreateShuffleVector(rows[row / 2], rows[row / 2 + size / 2], chosen));
      }
      rows = next;
    }
  }

  Value* load_piece(Value* address, unsigned size) const {
    auto* type = FixedVectorType::get(element_, size);
    if (size <= group_.span()) return with_aliasing(lanes_.CreateAlignedLoad(type, address, Align(1)));
    // AVX2's masked loads are slow to read memory on AMD's processors, and two plain ones do the same.
    if (!lanes_.cpu.has_mask_registers()) {
      Value* whole = with_aliasing(
          lanes_.CreateAlignedLoad(FixedVectorType::get(element_, group_.span()), address, Align(1)));
      return lanes_.CreateShuffleVector(whole, createSequentialMask(0, group_.span(), size - group_.span()));
    }
    SmallVector<Constant*> present;
    for (unsigned index = 0; index < size; ++index) present.push_back(lanes_.getInt1(index < group_.span()));
    return with_aliasing(lanes_.CreateMaskedLoad(type, address, Align(1), ConstantVector::get(present),
                                                 Constant::getNullValue(type)));
  }

  SmallVector<Value*> load_transposed() {
    const unsigned size = std::min<unsigned>(block_bytes / bytes_, PowerOf2Ceil(group_.span()));
    const auto address_of = lane_addresses();
    SmallVector<SmallVector<Value*>> slices(group_.members.size());
    for (unsigned first_lane = 0; first_lane < lanes_.width; first_lane += slice_lanes_) {
      SmallVector<Value*> addresses;
      for (unsigned lane = 0; lane < slice_lanes_; ++lane) addresses.push_back(address_of(first_lane + lane));
      SmallVector<Value*> rows;
      unsigned start = 0;
      for (const auto& [each, own] : zip(group_.members, slices)) {
        if (rows.empty() || each.position >= start + size) {
          start = std::min(each.position, std::max(group_.span(), size) - size);
          rows.clear();
          for (unsigned row = 0; row < size; ++row) {
            SmallVector<Value*> pieces;
            for (unsigned lane = row; lane < slice_lanes_; lane += size)
              pieces.push_back(load_piece(element_at(addresses[lane], start), size));
            rows.push_back(join(lanes_, pieces));
          }
          transpose(rows);
        }
        own.push_back(rows[each.position - start]);
      }
    }
    return joined(slices);
  }

  void store_transposed() {
    const auto address_of = lane_addresses();
    for (unsigned first_lane = 0; first_lane < lanes_.width; first_lane += slice_lanes_) {
      SmallVector<Value*> addresses;
      for (unsigned lane = 0; lane < slice_lanes_; ++lane) addresses.push_back(address_of(first_lane + lane));
      for (unsigned start = 0, size = 0; start < group_.span(); start += size) {
        size = std::min<unsigned>(block_bytes / bytes_, bit_floor(group_.span() - start));
        SmallVector<Value*> rows;
        for (unsigned row = 0; row < size; ++row) rows.push_back(stored_bits(start + row, first_lane));
        transpose(rows);
        for (unsigned lane = 0; lane < slice_lanes_; ++lane) {
          Value* piece = slice(lanes_, rows[lane % size], lane / size * size, size);
          with_aliasing(lanes_.CreateAlignedStore(piece, element_at(addresses[lane], start), Align(1)));
        }
      }
    }
  }

  // Permuted accesses. The permutation is its own inverse, so loads, stores and masks share it.

  Value* move_permuted() {
    const butterfly& pattern = group_.permutation;
    auto* type = FixedVectorType::get(element_, slice_lanes_);
    Value* flipped = lanes_.first(pattern.flipped);
    Value* sources =
        lanes_.CreateXor(slice(lanes_, lanes_.lane_numbers(element_), 0, slice_lanes_),
                         lanes_.CreateVectorSplat(slice_lanes_, lanes_.CreateZExtOrTrunc(flipped, element_)));
    // Shuffles take a constant pattern only as 32-bit numbers.
    if (isa<Constant>(sources))
      sources = lanes_.CreateTrunc(sources, FixedVectorType::get(lanes_.getInt32Ty(), slice_lanes_));
    SmallVector<Value*> slices;
    for (unsigned first_lane = 0; first_lane < lanes_.width; first_lane += slice_lanes_) {
      Value* position =
          lanes_.CreateAdd(lanes_.first(pattern.position), ConstantInt::get(flipped->getType(), first_lane));
      Value* index =
          lanes_.CreateIntCast(lanes_.CreateXor(position, flipped), lanes_.getInt64Ty(), pattern.is_signed);
      Value* block = lanes_.CreateGEP(element_, lanes_.first(pattern.base),
                                      lanes_.CreateAnd(index, -std::uint64_t{slice_lanes_}));
      Value* mask = slice(lanes_, lanes_.mask, first_lane, slice_lanes_);
      if (!lanes_.is_unmasked())
        mask = lanes_.CreateIsNeg(lanes_.permute(lanes_.CreateSExt(mask, type), sources));
      if (isa<StoreInst>(source_)) {
        Value* values = lanes_.permute(stored_bits(0, first_lane), sources);
        with_aliasing(lanes_.CreateMaskedStore(values, block, alignment_, mask));
      } else {
        Value* values = lanes_.CreateMaskedLoad(type, block, alignment_, mask, Constant::getNullValue(type));
        slices.push_back(lanes_.permute(with_aliasing(values), sources));
      }
    }
    return slices.empty() ? nullptr : from_bits(join(lanes_, slices), source_);
  }

  // Anything else.

  Value* gather() {
    if (group_.kind == access_kind::scattered && !lanes_.cpu.gathers(bytes_)) {
      const auto address_of = lane_addresses();
      Value* result = PoisonValue::get(type_);
      for (unsigned lane = 0; lane < lanes_.width; ++lane) {
        Value* element =
            with_aliasing(lanes_.CreateAlignedLoad(source_.getType(), address_of(lane), alignment_));
        result = lanes_.CreateInsertElement(result, element, lane);
      }
      return result;
    }
    if (!lanes_.cpu.gathers(bytes_)) return lanes_.repeat_in_loop(source_);
    return with_aliasing(lanes_.CreateMaskedGather(type_, lanes_.wide(pointer_), alignment_, lanes_.mask,
                                                   Constant::getNullValue(type_)));
  }

  Value* scatter() {
    if (lanes_.cpu.scatters(bytes_)) {
      return with_aliasing(lanes_.CreateMaskedScatter(lanes_.wide(source_.getOperand(0)),
                                                      lanes_.wide(pointer_), alignment_, lanes_.mask));
    }
    return group_.kind == access_kind::scattered ? lanes_.repeat(source_) : lanes_.repeat_in_loop(source_);
  }

  lane_builder& lanes_;
  const access_group& group_;
  Value* streaming_;
  Instruction& source_;
  Value* pointer_;
  const std::int64_t bytes_;
  IntegerType* element_;
  Type* type_;
  const Align alignment_;
  /// How many lanes are handled at a time where shuffles are involved.
  const unsigned slice_lanes_;
};

}  // namespace

void emit_accesses(lane_builder& lanes, const access_group& group, Value* streaming) {
  Instruction& source = *group.leader.access;
  if (group.kind == access_kind::lane_by_lane) {
    lanes.define(&source, {.wide = lanes.repeat(source)});
  } else if (isa<LoadInst>(source)) {
    access_builder(lanes, group, streaming).load();
  } else {
    access_builder(lanes, group, streaming).store();
  }
}

}  // namespace spoke::codegen::cpu
