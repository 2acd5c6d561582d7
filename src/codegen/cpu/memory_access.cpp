#include "codegen/cpu/memory_access.hpp"

#include "codegen/cpu/region.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

constexpr std::int64_t most_members = 8;
constexpr std::int64_t cache_line = 64;

std::int64_t element_bytes(const Instruction& access) {
  return access.getDataLayout().getTypeAllocSize(getLoadStoreType(&access));
}

std::int64_t stride_of(const Instruction& access, const shape_analysis& shapes) {
  return *shapes[getLoadStorePointerOperand(&access)].stride;
}

/// What the source promises may hold for its active lanes only.
Align element_alignment(const Instruction& access) {
  return commonAlignment(getLoadStoreAlignment(&access), element_bytes(access));
}

bool fits_vectors(const Instruction& access) {
  Type* type = getLoadStoreType(&access);
  const std::int64_t bytes = element_bytes(access);
  return !access.isAtomic() && !access.isVolatile() && VectorType::isValidElementType(type) && bytes <= 8 &&
         access.getDataLayout().getTypeSizeInBits(type) == 8 * static_cast<std::uint64_t>(bytes);
}

/// How many of the lanes' elements fit one register.
unsigned lanes_per_register(const Instruction& access, unsigned width, const processor& cpu) {
  return std::min<unsigned>(width, cpu.register_bits() / 8 / element_bytes(access));
}

Value* with_aliasing_of(const Instruction& source, Value* access) {
  cast<Instruction>(access)->copyMetadata(
      source, {LLVMContext::MD_tbaa, LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
  if (isa<LoadInst>(access))
    cast<Instruction>(access)->copyMetadata(source, {LLVMContext::MD_invariant_load});
  return access;
}

/// The lanes of a contiguous access in the order of their addresses.
struct run {
  run(lane_builder& lanes, Instruction& access)
      : lanes(lanes),
        descends(stride_of(access, lanes.shapes) < 0),
        start(lanes.first(getLoadStorePointerOperand(&access))) {
    if (descends)
      start = lanes.CreatePtrAdd(start, lanes.getInt64(-element_bytes(access) * (lanes.width - 1)));
  }

  Value* in_order(Value* vector) const { return descends ? lanes.CreateVectorReverse(vector) : vector; }

  lane_builder& lanes;
  bool descends;
  Value* start;
};

/// The lanes' addresses, with those of inactive lanes pointing somewhere harmless. That is quicker than a
/// branch for each lane.
Value* harmless_addresses(lane_builder& lanes, Value* pointer) {
  if (lanes.is_unmasked()) return lanes.wide(pointer);
  return lanes.where_active(lanes.wide(pointer),
                            lanes.CreateVectorSplat(lanes.width, lanes.new_variable(lanes.getInt64Ty())));
}

}  // namespace

access_kind classify_access(const Instruction& access, const shape_analysis& shapes, const processor& cpu,
                            bool is_masked) {
  if (!fits_vectors(access)) return access_kind::lane_by_lane;
  if (!shapes[getLoadStorePointerOperand(&access)].stride) return access_kind::scattered;
  const std::int64_t stride = stride_of(access, shapes);
  const std::int64_t bytes = element_bytes(access);
  if (stride == 0) return access_kind::uniform;
  if (stride == bytes || stride == -bytes) return access_kind::contiguous;
  if (is_masked) return access_kind::scattered;
  const std::int64_t worthwhile =
      isa<StoreInst>(access) ? most_members
                             : std::clamp<std::int64_t>(
                                   lanes_per_register(access, shapes.lanes.width, cpu) / 2, 2, most_members);
  const bool is_structure = stride > 0 && stride % bytes == 0 && stride / bytes <= worthwhile;
  return is_structure && !getLoadStoreType(&access)->isPointerTy() ? access_kind::interleaved
                                                                   : access_kind::strided;
}

bool can_stream(const StoreInst& store, const shape_analysis& shapes) {
  const Value* pointer = store.getPointerOperand();
  if (!fits_vectors(store) || shapes[pointer].stride != element_bytes(store) ||
      element_bytes(store) * shapes.lanes.width < cache_line ||
      memory_behind(pointer) != memory_kind::anywhere || shapes.loops.getLoopFor(store.getParent()) ||
      !shapes.control().runs_unmasked(store.getParent())) {
    return false;
  }
  const Value* array = getUnderlyingObject(pointer, 0);
  return loads_launch_constant(*array) && none_of(instructions(shapes.region), [&](const Instruction& other) {
           return isa<LoadInst>(other) && getUnderlyingObject(other.getOperand(0), 0) == array;
         });
}

SmallVector<memory_builder::member> memory_builder::members_from(Instruction& first) const {
  ScalarEvolution& evolution = lanes_.shapes.evolution;
  Value* origin = getLoadStorePointerOperand(&first);
  const std::int64_t bytes = element_bytes(first);
  const std::int64_t count = stride_of(first, lanes_.shapes) / bytes;
  SmallVector<member> members = {{&first, 0}};
  if (!lanes_.shapes[origin].is_certain()) return members;

  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  for (Instruction& other : make_range(std::next(first.getIterator()), first.getParent()->end())) {
    if (other.getOpcode() != first.getOpcode() || !fits_vectors(other) || element_bytes(other) != bytes)
      continue;
    Value* pointer = getLoadStorePointerOperand(&other);
    if (lanes_.shapes[pointer] != lanes_.shapes[origin] || getLoadStoreType(&other)->isPointerTy()) continue;
    const auto distance =
        evolution.computeConstantDifference(evolution.getSCEV(pointer), evolution.getSCEV(origin));
    if (!distance || distance->srem(bytes) != 0) continue;
    const std::int64_t position = distance->getSExtValue() / bytes;
    if (std::max(highest, position) - std::min(lowest, position) >= count) continue;
    lowest = std::min(lowest, position);
    highest = std::max(highest, position);
    members.push_back({&other, position});
  }
  for (member& each : members) each.position -= lowest;
  return members;
}

Value* memory_builder::load(LoadInst& source) {
  Value* pointer = source.getPointerOperand();
  const access_kind kind = classify_access(source, lanes_.shapes, lanes_.cpu, !lanes_.is_unmasked());
  const auto as_presumed = [&]() -> Value* {
    switch (kind) {
      case access_kind::uniform:
        return lanes_.CreateVectorSplat(lanes_.width,
                                        lanes_.copy(source, [&](Value*) { return lanes_.first(pointer); }));
      case access_kind::contiguous: return load_contiguous(source);
      case access_kind::interleaved: return load_interleaved(source);
      case access_kind::strided: return lanes_.repeat(source);
      default: return gather(source);
    }
  };
  const bool is_presumed = kind != access_kind::scattered && kind != access_kind::strided;
  if (!is_presumed && !lanes_.shapes[pointer].is_certain()) return gather(source);
  return lanes_.choose(lanes_.guard(pointer), as_presumed, [&] { return gather(source); });
}

Value* memory_builder::load_contiguous(LoadInst& source) {
  const run elements(lanes_, source);
  Type* type = lanes_.wide_type(source.getType());
  const Align alignment = element_alignment(source);
  const auto whole = [&] {
    return elements.in_order(
        with_aliasing_of(source, lanes_.CreateAlignedLoad(type, elements.start, alignment)));
  };
  if (lanes_.is_unmasked()) return whole();
  if (!lanes_.cpu.has_mask_registers() && !lanes_.cpu.gathers(element_bytes(source))) {
    return lanes_.choose(lanes_.all(lanes_.mask), whole, [&] { return lanes_.repeat_in_loop(source); });
  }
  Value* loaded = lanes_.CreateMaskedLoad(type, elements.start, alignment, elements.in_order(lanes_.mask),
                                          Constant::getNullValue(type));
  return elements.in_order(with_aliasing_of(source, loaded));
}

/// Neighbours load the same vectors, and a later pass keeps one copy where no store comes between.
Value* memory_builder::load_interleaved(LoadInst& source) {
  IntegerType* element = lanes_.getIntNTy(8 * element_bytes(source));
  if (!windows_.contains(&source)) {
    const SmallVector<member> members = members_from(source);
    Value* start = lanes_.CreateConstGEP1_64(element, lanes_.first(source.getPointerOperand()),
                                             -members.front().position);
    const unsigned span = std::ranges::max(members, {}, &member::position).position + 1;
    for (const member& each : members) windows_.try_emplace(each.access, start, each.position, span);
  }
  const auto [start, position, span] = windows_.at(&source);
  const unsigned step = stride_of(source, lanes_.shapes) / element_bytes(source);
  const unsigned count = lanes_per_register(source, lanes_.width, lanes_.cpu);
  auto* type = FixedVectorType::get(element, count);
  // The last vector is moved back, so as not to read past the last member.
  const unsigned last_start = (lanes_.width - 1) * step + span - count;

  SmallVector<Value*> slices;
  for (unsigned first_lane = 0; first_lane < lanes_.width; first_lane += count) {
    Value* slice = PoisonValue::get(type);
    for (unsigned part = 0; part < step; ++part) {
      const unsigned offset = std::min(first_lane * step + part * count, last_start);
      SmallVector<int, 64> chosen = createSequentialMask(0, count, 0);
      for (unsigned lane = 0; lane < count; ++lane) {
        if ((lane * step + position) / count == part)
          chosen[lane] = count + (first_lane + lane) * step + position - offset;
      }
      Value* loaded =
          lanes_.CreateAlignedLoad(type, lanes_.CreateConstGEP1_64(element, start, offset), Align(1));
      slice = lanes_.CreateShuffleVector(slice, loaded, chosen);
    }
    slices.push_back(slice);
  }
  return lanes_.CreateBitCast(lanes_.join(slices), lanes_.wide_type(source.getType()));
}

Value* memory_builder::gather(LoadInst& source) {
  Type* type = lanes_.wide_type(source.getType());
  Value* pointer = source.getPointerOperand();
  if (lanes_.cpu.gathers(element_bytes(source))) {
    return with_aliasing_of(
        source, lanes_.CreateMaskedGather(type, lanes_.wide(pointer), element_alignment(source), lanes_.mask,
                                          Constant::getNullValue(type)));
  }
  return lanes_.CreateMaskedGather(type, harmless_addresses(lanes_, pointer), element_alignment(source));
}

void memory_builder::store(StoreInst& source) {
  Value* pointer = source.getPointerOperand();
  const access_kind kind = classify_access(source, lanes_.shapes, lanes_.cpu, !lanes_.is_unmasked());
  if (kind == access_kind::uniform || kind == access_kind::contiguous) {
    lanes_.choose(
        lanes_.guard(pointer),
        [&] {
          kind == access_kind::uniform ? store_last_lane(source) : store_contiguous(source);
          return nullptr;
        },
        [&] {
          scatter(source);
          return nullptr;
        });
  } else if (kind == access_kind::scattered || !lanes_.shapes[pointer].is_certain()) {
    scatter(source);
  } else if (kind == access_kind::strided || !store_interleaved(source)) {
    lanes_.repeat(source);
  }
}

void memory_builder::store_last_lane(StoreInst& source) {
  Value* active = lanes_.CreateZExt(lanes_.bits(lanes_.mask), lanes_.getInt64Ty());
  Value* last = lanes_.CreateXor(lanes_.CreateBinaryIntrinsic(Intrinsic::ctlz, active, lanes_.getTrue()), 63);
  Value* value = lanes_.lane(source.getValueOperand(), last);
  with_aliasing_of(
      source, lanes_.CreateAlignedStore(value, lanes_.first(source.getPointerOperand()), source.getAlign()));
}

void memory_builder::store_contiguous(StoreInst& source) {
  const run elements(lanes_, source);
  Value* value = elements.in_order(lanes_.wide(source.getValueOperand()));
  const Align alignment = element_alignment(source);
  const auto whole = [&] {
    return with_aliasing_of(source, lanes_.CreateAlignedStore(value, elements.start, alignment));
  };
  const auto masked = [&] {
    return with_aliasing_of(
        source, lanes_.CreateMaskedStore(value, elements.start, alignment, elements.in_order(lanes_.mask)));
  };
  const auto streamed = [&] {
    StoreInst* store = lanes_.CreateAlignedStore(value, elements.start, Align(cache_line));
    store->setMetadata(LLVMContext::MD_nontemporal,
                       MDNode::get(lanes_.getContext(), ConstantAsMetadata::get(lanes_.getInt32(1))));
    return with_aliasing_of(source, store);
  };

  if (lanes_.is_unmasked() && streaming_ && can_stream(source, lanes_.shapes)) {
    Value* misalignment =
        lanes_.CreateAnd(lanes_.CreatePtrToInt(elements.start, lanes_.getInt64Ty()), cache_line - 1);
    lanes_.choose(lanes_.CreateAnd(streaming_, lanes_.CreateIsNull(misalignment)), streamed, whole);
  } else if (lanes_.is_unmasked()) {
    whole();
  } else if (lanes_.cpu.has_mask_registers()) {
    masked();
  } else {
    // AVX2's masked store takes tens of cycles on AMD's processors.
    lanes_.choose(lanes_.all(lanes_.mask), whole, [&] {
      return lanes_.cpu.gathers(element_bytes(source)) ? masked() : lanes_.repeat_in_loop(source);
    });
  }
}

bool memory_builder::store_interleaved(StoreInst& source) {
  const unsigned count = stride_of(source, lanes_.shapes) / element_bytes(source);
  if (!store_groups_.contains(&source)) {
    SmallVector<member> members = members_from(source);
    if (members.size() < count) return false;
    members.truncate(count);
    SmallVector<Instruction*> waiting;
    AAResults& aliases = lanes_.cpu.aliases(lanes_.shapes.region);
    for (Instruction& between :
         make_range(source.getIterator(), std::next(members.back().access->getIterator()))) {
      const auto conflicts = [&](Instruction* store) {
        return isModOrRefSet(aliases.getModRefInfo(&between, MemoryLocation::get(store)));
      };
      if (std::ranges::count(members, &between, &member::access) != 0) {
        waiting.push_back(&between);
      } else if (between.mayReadOrWriteMemory() && any_of(waiting, conflicts)) {
        return false;
      }
    }
    std::ranges::sort(members, {}, &member::position);
    if (!all_of(enumerate(members),
                [](const auto& each) { return std::cmp_equal(each.value().position, each.index()); }))
      return false;
    for (const member& each : members)
      store_groups_[each.access] = each.access == waiting.back() ? members : SmallVector<member>();
  }

  const SmallVector<member>& members = store_groups_.at(&source);
  if (members.empty()) return true;
  IntegerType* element = lanes_.getIntNTy(8 * element_bytes(source));
  const unsigned slice_lanes = lanes_per_register(source, lanes_.width, lanes_.cpu);
  Value* start = lanes_.first(getLoadStorePointerOperand(members.front().access));
  for (unsigned first_lane = 0; first_lane < lanes_.width; first_lane += slice_lanes) {
    SmallVector<Value*> slices;
    for (const member& each : members) {
      Value* bits = lanes_.CreateBitCast(lanes_.wide(each.access->getOperand(0)), lanes_.wide_type(element));
      slices.push_back(lanes_.slice(bits, first_lane, slice_lanes));
    }
    lanes_.CreateAlignedStore(
        lanes_.CreateShuffleVector(lanes_.join(slices), createInterleaveMask(slice_lanes, count)),
        lanes_.CreateConstGEP1_64(element, start, first_lane * count), Align(1));
  }
  return true;
}

void memory_builder::scatter(StoreInst& source) {
  Value* value = lanes_.wide(source.getValueOperand());
  Value* pointer = source.getPointerOperand();
  if (lanes_.cpu.scatters(element_bytes(source))) {
    with_aliasing_of(source, lanes_.CreateMaskedScatter(value, lanes_.wide(pointer),
                                                        element_alignment(source), lanes_.mask));
  } else if (lanes_.is_unmasked() && !lanes_.shapes[pointer].guarded) {
    lanes_.repeat(source);
  } else {
    lanes_.repeat_in_loop(source);
  }
}

}  // namespace spoke::codegen::cpu
