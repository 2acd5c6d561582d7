// Addresses, and the statements and expressions that touch memory.
#include "selftest/random/writer.hpp"

#include <spoke/builtins.hpp>

namespace spoke::random {
namespace {

using llvm::ConstantInt;

llvm::Align alignment_of(const Type* type) {
  return llvm::Align(std::max(1U, type->getScalarSizeInBits() / 8));
}

}  // namespace

Value* writer::allocate(Type* type) {
  llvm::BasicBlock& entry = function_->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Value* writer::argument(Type* type, std::size_t offset) {
  return ir_.CreateLoad(type, ir_.CreateConstInBoundsGEP1_64(ir_.getInt8Ty(), function_->getArg(0), offset));
}

/// The buffer `buffer_count` is the closure's second pointer to output0.
place writer::element_of(buffer_id buffer, Value* index) {
  Type* type = type_of(plan_.buffers[buffer == buffer_count ? output0 : buffer].type);
  return {ir_.CreateInBoundsGEP(type, argument(ir_.getPtrTy(), buffer * sizeof(void*)), index), type};
}

Value* writer::load(const place& from) {
  return ir_.CreateAlignedLoad(from.type, from.address, alignment_of(from.type));
}

void writer::store(Value* value, const place& to) {
  ir_.CreateAlignedStore(value, to.address, alignment_of(to.type));
}

Value* writer::index_below(dice d, const context& here, spread limit, Value* length) {
  if (d.chance(10)) return butterfly_index(d.split(), here, limit, length);
  Value* index = d.chance(50) ? wrapping_index(d.split(), here, limit)
                              : ir_.CreateZExt(expression(d.split(), here, any_integer_type(d), limit, 1),
                                               ir_.getInt64Ty());
  if (d.chance(60)) return ir_.CreateURem(index, length);
  return ir_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, index, ir_.CreateSub(length, ir_.getInt64(1)));
}

/// A position with some low bits flipped, the same ones for the whole group.
Value* writer::butterfly_index(dice d, const context& here, spread limit, Value* length) {
  Value* bits =
      ir_.CreateSelect(ir_.CreateICmpUGE(length, ir_.getInt64(32)), ir_.getInt64(31), ir_.getInt64(0));
  Value* last = ir_.CreateSub(ir_.CreateAnd(length, ir_.CreateNot(bits)), ir_.getInt64(1));
  Value* own = ir_.CreateZExt(position(d.split(), limit), ir_.getInt64Ty());
  Value* flipped = ir_.CreateAnd(leaf(d.split(), here, ir_.getInt64Ty(), spread::by_group), bits);
  return ir_.CreateXor(ir_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, own, last), flipped);
}

/// An index that looks contiguous or strided, but is computed in a type in which it may wrap between two
/// lanes.
Value* writer::wrapping_index(dice d, const context& here, spread limit) {
  Type* type = any_integer_type(d);
  Value* index = ir_.CreateZExtOrTrunc(position(d.split(), limit), type);
  if (d.chance(40))
    index = ir_.CreateMul(index, ConstantInt::getSigned(type, d.pick({-1, -1, -2, 2, 3, 4, 8})));
  if (d.chance(40)) index = ir_.CreateAdd(index, leaf(d.split(), here, type, any_spread(d, limit)));
  if (d.chance(15)) {
    index = ir_.CreateBinOp(d.pick({llvm::Instruction::LShr, llvm::Instruction::Xor, llvm::Instruction::Or}),
                            index, ConstantInt::get(type, d.between(1, 4)));
  }
  if (d.chance(10)) index = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::abs, index, ir_.getFalse());
  Value* shift = constant(d.split(), type);
  const bool is_signed = d.chance(60);
  Value* wide = ir_.CreateIntCast(ir_.CreateAdd(index, shift), ir_.getInt64Ty(), is_signed);
  return d.chance(50) ? wide : ir_.CreateSub(wide, ir_.CreateIntCast(shift, ir_.getInt64Ty(), is_signed));
}

/// Gives every work-item and slot a different element: contiguous, strided, reversed, scattered or by `int`.
Value* writer::slot_index(unsigned layout, Value* slot) {
  Value* item = item_;
  switch (layout) {
    case 0: return ir_.CreateAdd(ir_.CreateMul(item, ir_.getInt64(slots)), slot);
    case 1: item = ir_.CreateSub(ir_.CreateSub(item_count_, ir_.getInt64(1)), item); break;
    case 2: item = ir_.CreateURem(ir_.CreateMul(item, ir_.getInt64(1000003)), item_count_); break;
    case 3: {
      const auto narrow = [&](Value* value) { return ir_.CreateTrunc(value, ir_.getInt32Ty()); };
      return ir_.CreateSExt(
          ir_.CreateNSWAdd(ir_.CreateNSWMul(narrow(slot), narrow(item_count_)), narrow(item)),
          ir_.getInt64Ty());
    }
    default: break;
  }
  return ir_.CreateAdd(ir_.CreateMul(slot, item_count_), item);
}

place writer::own_slot(dice d, const context& here, buffer_id buffer) {
  Value* slot = d.chance(70)
                    ? ir_.getInt64(d.below(slots))
                    : index_below(d.split(), here, any_spread(d, spread::by_item), ir_.getInt64(slots));
  return element_of(buffer == output0 && d.chance(30) ? buffer_count : buffer,
                    slot_index(layouts_[buffer], slot));
}

place writer::shared_element(unsigned region, Value* index) {
  const place& start = shared_regions_[region];
  return {ir_.CreateInBoundsGEP(start.type, start.address, index), start.type};
}

place writer::writable_place(dice d, const context& here) {
  const auto any_place = [&]() -> place {
    const unsigned region = d.below(here.shared.size());
    if (here.shared[region] == sharing::own_element) return shared_element(region, local_item_);
    if (here.arrays.empty() || d.chance(35)) return own_slot(d.split(), here, d.pick({output0, output1}));
    const private_array array = d.pick_from(here.arrays);
    Value* index = index_below(d.split(), here, any_spread(d, spread::by_item), ir_.getInt64(array.length));
    return {ir_.CreateInBoundsGEP(array.type, array.address, index), array.type};
  };
  const place first = any_place();
  if (d.chance(75)) return first;
  // One pointer may then be private in some lanes and global in others.
  const place second = any_place();
  if (second.type != first.type) return first;
  return {
      ir_.CreateSelect(condition(d, here, any_spread(d, spread::by_item), 0), first.address, second.address),
      first.type};
}

Value* writer::read_input(dice d, const context& here, spread limit) {
  const buffer_id buffer = d.pick({input0, input1, input2});
  if (limit == spread::by_item && d.chance(40)) {
    return load(element_of(buffer, slot_index(d.below(6), ir_.getInt64(d.below(slots)))));
  }
  Value* length = ir_.CreateMul(item_count_, ir_.getInt64(slots));
  if (d.chance(40)) return load(element_of(buffer, index_below(d, here, limit, length)));

  // The lanes that the guard turns away lie just outside the buffer, where the page may be unmapped.
  Value* index = wrapping_index(d.split(), here, limit);
  if (d.chance(40)) index = ir_.CreateAdd(index, ir_.CreateSub(length, ir_.CreateLShr(item_count_, 1)));
  return either(
      ir_.CreateICmpULT(index, length), [&] { return load(element_of(buffer, index)); },
      [&] { return constant(d, type_of(plan_.buffers[buffer].type)); });
}

Value* writer::read_memory(dice d, const context& here, spread limit) {
  for (unsigned region = 0; region < here.shared.size(); ++region) {
    if (here.shared[region] == sharing::read_any && d.chance(70)) {
      return load(shared_element(region, index_below(d, here, limit, group_size_)));
    }
  }
  return limit == spread::by_item && d.chance(35) ? load(writable_place(d, here))
                                                  : read_input(d, here, limit);
}

/// An element of a matrix product, whose loads other rows of work-items share.
Value* writer::row_times_column(dice d) {
  const place sum{allocate(ir_.getInt32Ty()), ir_.getInt32Ty()};
  const place term{allocate(ir_.getInt64Ty()), ir_.getInt64Ty()};
  store(ir_.getInt32(0), sum);
  store(ir_.CreateAnd(argument(ir_.getInt64Ty(), offsetof(closure, numbers)), 1), term);
  llvm::BasicBlock* again = new_block("term");
  llvm::BasicBlock* done = new_block("summed");
  ir_.CreateBr(again);
  ir_.SetInsertPoint(again);
  const auto factor = [&](unsigned axis) {
    Value* index =
        ir_.CreateAdd(ir_.CreateMul(load(term), by_axis("global_size", axis)), by_axis("global_id", axis));
    return convert(d.split(), load(element_of(d.pick({input0, input1, input2}), index)), sum.type);
  };
  Value* column = factor(0);
  store(ir_.CreateAdd(load(sum), ir_.CreateMul(column, factor(1))), sum);
  store(ir_.CreateAdd(load(term), ir_.getInt64(1)), term);
  ir_.CreateCondBr(ir_.CreateICmpULT(load(term), ir_.getInt64(slots)), again, done);
  ir_.SetInsertPoint(done);
  return load(sum);
}

Value* writer::atomic(int operation, Value* address, Value* operand) {
  return call(operand->getType()->isIntegerTy(32) ? "atomic32" : "atomic64", operand->getType(),
              {ir_.getInt32(operation), address, operand, ir_.getInt32(static_cast<int>(order::relaxed)),
               ir_.getInt32(static_cast<int>(scope::device))});
}

/// Each row of counters has one operation and one width, so the order of the updates cannot matter.
void writer::update_counter(dice d, const context& here) {
  constexpr atomic_op operations[] = {atomic_op::add,        atomic_op::bit_or,       atomic_op::bit_xor,
                                      atomic_op::signed_min, atomic_op::unsigned_max, atomic_op::float_add};
  constexpr unsigned ticket_row = 2 * std::size(operations);
  constexpr unsigned retry_row = ticket_row + 1;
  constexpr int add = static_cast<int>(atomic_op::add);
  const auto counter = [&](unsigned row) {
    Value* column =
        index_below(d.split(), here, any_spread(d, spread::by_item), ir_.getInt64(counters_per_row));
    return element_of(counters, ir_.CreateAdd(column, ir_.getInt64(row * counters_per_row))).address;
  };

  const unsigned row = d.below(retry_row + 1);
  Type* type = ir_.getIntNTy(row % 2 == 0 ? 32 : 64);
  Value* address = counter(row);
  Value* operand = expression(d.split(), here, type, spread::by_item, 1);
  if (row == ticket_row) {
    // Who gets which ticket is not fixed, but the sum of their squares is.
    Value* ticket = atomic(add, address, ir_.getInt32(1));
    atomic(add, element_of(counters, ir_.getInt64((retry_row + 1) * counters_per_row)).address,
           ir_.CreateMul(ticket, ticket));
  } else if (row == retry_row) {
    const place seen{allocate(type), type};
    store(atomic(static_cast<int>(atomic_op::load), address, operand), seen);
    llvm::BasicBlock* retry = new_block("retry");
    llvm::BasicBlock* done = new_block("swapped");
    ir_.CreateBr(retry);
    ir_.SetInsertPoint(retry);
    Value* expected = load(seen);
    Value* found =
        call("compare_exchange64", type,
             {address, expected, ir_.CreateAdd(expected, operand),
              ir_.getInt32(static_cast<int>(order::relaxed)), ir_.getInt32(static_cast<int>(scope::device))});
    store(found, seen);
    ir_.CreateCondBr(ir_.CreateICmpEQ(found, expected), done, retry);
    ir_.SetInsertPoint(done);
  } else {
    if (operations[row / 2] == atomic_op::float_add) {
      // Sums of zeros and ones are exact.
      Type* real = row % 2 == 0 ? ir_.getFloatTy() : ir_.getDoubleTy();
      operand = ir_.CreateBitCast(ir_.CreateUIToFP(ir_.CreateAnd(operand, 1), real), type);
    }
    atomic(static_cast<int>(operations[row / 2]), address, operand);
  }
}

void writer::update_atomically(dice d, const context& here) {
  const auto can_be_atomic = [](const Type* type) { return type->isIntegerTy(32) || type->isIntegerTy(64); };
  for (unsigned region = 0; region < here.shared.size(); ++region) {
    Type* type = shared_regions_[region].type;
    if (here.shared[region] != sharing::add_to_any || !can_be_atomic(type)) continue;
    Value* index = index_below(d.split(), here, any_spread(d, spread::by_item), group_size_);
    atomic(static_cast<int>(atomic_op::add), shared_element(region, index).address,
           expression(d.split(), here, type, spread::by_item, 1));
    return;
  }
  const buffer_id buffer = d.pick({output0, output1});
  Type* type = type_of(plan_.buffers[buffer].type);
  if (!can_be_atomic(type) || d.chance(60)) return update_counter(d, here);
  // Nobody else touches this slot, so any operation and its result are repeatable.
  const int operation =
      d.between(static_cast<int>(atomic_op::exchange), static_cast<int>(atomic_op::unsigned_max));
  Value* operand = expression(d.split(), here, type, spread::by_item, 1);
  assign(d.split(), here, atomic(operation, own_slot(d.split(), here, buffer).address, operand));
}

void writer::copy_records(dice d, const context& here) {
  const llvm::Align word(sizeof(std::uint32_t));
  const std::size_t bytes = size_of(element::record);
  Value* copy = allocate(type_of(element::record));
  Value* index = index_below(d.split(), here, any_spread(d, spread::by_item), item_count_);
  ir_.CreateMemCpy(copy, word, element_of(record_input, index).address, word, bytes);

  context inner = here.within(here.control);
  inner.arrays.push_back({{copy, ir_.getInt32Ty()}, record_words});
  block(d.split(), inner);
  // The length may differ among lanes too.
  Value* length =
      d.chance(80) ? ir_.getInt64(bytes) : index_below(d.split(), here, spread::by_item, ir_.getInt64(bytes));
  ir_.CreateMemCpy(own_slot(d, here, record_output).address, word, copy, word, length);
}

void writer::with_private_array(dice d, const context& here) {
  Type* type = d.chance(50) ? type_of(plan_.buffers[output0].type) : any_type(d);
  // A frame of more than a page has to be probed.
  const unsigned length = uses(feature::large_arrays) && d.chance(50) ? d.between(200, 1500)
                          : d.chance(85)                              ? d.between(2, 8)
                                                                      : d.between(9, 70);
  Type* whole = llvm::ArrayType::get(type, length);
  Value* address = allocate(whole);
  ir_.CreateLifetimeStart(address);
  ir_.CreateMemSet(address, ir_.getInt8(d.below(64)), module_.getDataLayout().getTypeAllocSize(whole),
                   alignment_of(type));

  context inner = here.within(here.control);
  inner.arrays.push_back({{address, type}, length});
  for (int stores = 0; stores < 2; ++stores) {
    store(without_nan(leaf(d.split(), here, type, spread::by_item)),
          {ir_.CreateConstInBoundsGEP1_64(type, address, d.below(length)), type});
  }
  block(d.split(), inner);
  assign(d.split(), here, load(writable_place(d.split(), inner)));
  ir_.CreateLifetimeEnd(address);
}

}  // namespace spoke::random
