#include "codegen/cpu/emission/walk.hpp"

#include "codegen/cpu/emission/vectorise.hpp"
#include "codegen/cpu/planning/streaming.hpp"
#include "format/launch_abi.hpp"

#include <spoke/kernel.hpp>

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>

namespace spoke::codegen::cpu {

using namespace llvm;

namespace {

/// The walk's parameters are a region's first pointers, then the units to run, then
/// cpu_arena::streaming_bytes.
constexpr unsigned pointer_count = index_of(parameter::state_in);

constexpr unsigned tile_height = 32;
/// After so many work-items in tiny rows, the other versions are tried again.
constexpr unsigned tiny_rows_run = 256;

class walker : IRBuilder<> {
public:
  walker(Function& function, const item_space& space, ArrayRef<region_plan> plans, std::uint64_t state_bytes,
         processor& cpu)
      : IRBuilder<>(BasicBlock::Create(function.getContext(), "", &function)),
        function_(function),
        space_(space),
        plans_(plans),
        state_bytes_(state_bytes),
        cpu_(cpu),
        callees_(cpu) {
    std::ranges::rotate(axes_.begin(), axes_.begin() + space.lane_axis, axes_.begin() + space.lane_axis + 1);
    arguments_.fill(getInt64(0));
    for (unsigned index = 0; index < pointer_count; ++index) arguments_[index] = function.getArg(index);
    for (const parameter state : {parameter::state_in, parameter::state_out}) {
      AllocaInst* bytes = CreateAlloca(ArrayType::get(getInt8Ty(), state_bytes));
      bytes->setAlignment(Align(8));
      given(state) = bytes;
    }
  }

  void emit() {
    decide_streaming();
    if (space_.kind == traversal::single) {
      emit_row(plans_.front(), getInt64(0), getInt64(1));
    } else {
      emit_units(function_.getArg(pointer_count), function_.getArg(pointer_count + 1));
    }
    // Stores that bypass the caches are not ordered with the store that announces the end of the work.
    if (streaming_) CreateIntrinsic(Intrinsic::x86_sse_sfence, {});
    CreateRetVoid();
    callees_.define_all();
  }

private:
  Value*& given(parameter which, unsigned axis = 0) { return arguments_[index_of(which, axis)]; }
  Value* launch() { return given(parameter::launch); }
  BasicBlock* new_block(const Twine& name = "") { return BasicBlock::Create(Context, name, &function_); }

  void decide_streaming() {
    std::uint64_t bytes = 0;
    bool streams = false;
    for (const region_plan& plan : plans_) {
      if (!plan.vectors()) continue;
      bytes += bytes_in_order(*plan.vectors());
      streams |= any_of(instructions(*plan.source.body), [&](const Instruction& store) {
        return isa<StoreInst>(store) && can_stream(cast<StoreInst>(store), *plan.vectors());
      });
    }
    if (!streams || bytes == 0) return;
    Value* items = getInt64(1);
    for (unsigned axis = 0; axis < 3; ++axis)
      items = CreateMul(items, space_.values(*this, launch()).global_size(axis));
    streaming_ = CreateICmpUGT(items, CreateUDiv(function_.getArg(pointer_count + 2), getInt64(bytes)));
  }

  /// Runs `body` at least once. It returns where the next iteration starts.
  void loop(Value* from, Value* to, function_ref<Value*(Value*)> body) {
    BasicBlock* before = GetInsertBlock();
    BasicBlock* header = new_block();
    CreateBr(header);
    SetInsertPoint(header);
    PHINode* counter = CreatePHI(getInt64Ty(), 2);
    counter->addIncoming(from, before);
    Value* next = body(counter);
    counter->addIncoming(next, GetInsertBlock());
    BasicBlock* after = new_block();
    CreateCondBr(CreateICmpULT(next, to), header, after);
    SetInsertPoint(after);
  }

  void count(Value* from, Value* length, unsigned step, function_ref<void(Value*)> body) {
    if (const auto* known = dyn_cast<ConstantInt>(length); known && known->getZExtValue() <= step)
      return body(from);
    loop(from, CreateNUWAdd(from, length), [&](Value* counter) {
      body(counter);
      return CreateNUWAdd(counter, getInt64(step));
    });
  }

  /// Units are numbered along the lane axis first, and taken a run along that axis at a time.
  void emit_units(Value* begin, Value* end) {
    const auto units_along = [&](unsigned axis) {
      return space_.has_groups ? space_.values(*this, launch()).group_count(axis)
                               : space_.values(*this, launch()).global_size(axis);
    };
    Value* row_length = units_along(axes_[0]);
    Value* rows = units_along(axes_[1]);
    Value* first_row = CreateUDiv(begin, row_length);
    const std::array starts = {CreateURem(begin, row_length), CreateURem(first_row, rows),
                               CreateUDiv(first_row, rows)};
    BasicBlock* before = GetInsertBlock();

    loop(begin, end, [&](Value* unit) {
      std::array<PHINode*, 3> at{};
      for (unsigned level = 0; level < 3; ++level) {
        at[level] = CreatePHI(getInt64Ty(), 2);
        at[level]->addIncoming(starts[level], before);
      }
      Value* length =
          CreateBinaryIntrinsic(Intrinsic::umin, CreateSub(row_length, at[0]), CreateSub(end, unit));
      Value* height = getInt64(1);
      if (space_.tile_width != 0) {
        Value* whole_rows = CreateBinaryIntrinsic(
            Intrinsic::umin, CreateUDiv(CreateSub(end, unit), row_length), CreateSub(rows, at[1]));
        Value* most = getInt64(divideCeil(tile_height, space_.granule(axes_[1])));
        height = CreateSelect(CreateICmpEQ(length, row_length),
                              CreateBinaryIntrinsic(Intrinsic::umin, whole_rows, most), height);
      }
      emit_run({at[0], at[1], at[2]}, length, height);

      Value* next_row = CreateAdd(at[1], height);
      Value* wraps = CreateICmpEQ(next_row, rows);
      at[0]->addIncoming(getInt64(0), GetInsertBlock());
      at[1]->addIncoming(CreateSelect(wraps, getInt64(0), next_row), GetInsertBlock());
      at[2]->addIncoming(CreateAdd(at[2], CreateZExt(wraps, getInt64Ty())), GetInsertBlock());
      return CreateAdd(unit, CreateMul(length, height));
    });
  }

  void emit_run(std::array<Value*, 3> at, Value* length, Value* height) {
    std::array<Value*, 3> sizes{};
    for (unsigned level = 0; level < 3; ++level)
      sizes[level] = space_.values(*this, launch()).local_size(axes_[level]);
    if (space_.kind == traversal::flat) {
      for (unsigned level = 0; level < 3; ++level) at[level] = CreateNUWMul(at[level], sizes[level]);
      sizes[0] = CreateNUWMul(sizes[0], length);
      sizes[1] = CreateNUWMul(sizes[1], height);
      if (space_.tile_width == 0) return emit_box(plans_.front(), at, sizes);
      Value* end = CreateAdd(at[0], sizes[0]);
      count(at[0], sizes[0], space_.tile_width, [&](Value* strip) {
        Value* width =
            CreateBinaryIntrinsic(Intrinsic::umin, CreateSub(end, strip), getInt64(space_.tile_width));
        emit_box(plans_.front(), {strip, at[1], at[2]}, {width, sizes[1], sizes[2]});
      });
      return;
    }
    if (space_.kind == traversal::linear)
      sizes = {space_.items_in_group(*this, launch()), getInt64(1), getInt64(1)};
    count(at[0], length, 1, [&](Value* group) {
      at[0] = group;
      for (unsigned level = 0; level < 3; ++level) given(parameter::group_x, axes_[level]) = at[level];
      emit_group(sizes);
    });
  }

  /// Each region runs for the whole group, and then says which comes next.
  void emit_group(const std::array<Value*, 3>& sizes) {
    std::vector<BasicBlock*> starts(plans_.size());
    for (BasicBlock*& start : starts) start = new_block("region");
    BasicBlock* finished = new_block();
    Value* state = given(parameter::state_out);
    if (state_bytes_ != 0) CreateMemSet(state, getInt8(0), state_bytes_, Align(8));
    CreateBr(starts.front());
    for (const auto& [plan, start] : zip(plans_, starts)) {
      SetInsertPoint(start);
      if (state_bytes_ != 0) {
        CreateMemCpy(given(parameter::state_in), Align(8), state, Align(8), state_bytes_);
        // This clears the votes too.
        CreateStore(getInt64(group_finished), state);
      }
      emit_box(plan, {getInt64(0), getInt64(0), getInt64(0)}, sizes);
      if (plan.source.successors.empty()) {
        CreateBr(finished);
        continue;
      }
      SwitchInst* next = CreateSwitch(CreateLoad(getInt32Ty(), state), finished);
      for (const unsigned successor : plan.source.successors)
        next->addCase(getInt32(successor), starts[successor]);
    }
    SetInsertPoint(finished);
  }

  void emit_box(const region_plan& plan, const std::array<Value*, 3>& corner,
                const std::array<Value*, 3>& sizes) {
    count(corner[2], sizes[2], 1, [&](Value* plane) {
      const auto start_row = [&](Value* row) {
        given(parameter::x, axes_[2]) = plane;
        given(parameter::x, axes_[1]) = row;
        first_slot_ = CreateNUWMul(CreateNUWAdd(CreateNUWMul(plane, sizes[1]), row), sizes[0]);
      };
      if (plan.in_step) return emit_rows_in_step(plan, corner, sizes, start_row);
      count(corner[1], sizes[1], 1, [&](Value* row) {
        start_row(row);
        emit_row(plan, corner[0], sizes[0]);
      });
    });
  }

  void emit_rows_in_step(const region_plan& plan, const std::array<Value*, 3>& corner,
                         const std::array<Value*, 3>& sizes, function_ref<void(Value*)> start_row) {
    const pattern_analysis& together = *plan.in_step;
    const unsigned width = together.lanes.width;
    if (space_.granule(axes_[0]) % width == 0 && space_.granule(axes_[1]) % plan.rows == 0 &&
        !together.ever_restarts() && none_of(instructions(together.region), tests_rows_part)) {
      return count(corner[1], sizes[1], plan.rows, [&](Value* row) {
        start_row(row);
        count(corner[0], sizes[0], width,
              [&](Value* position) { emit_whole_vector(together, position, nullptr); });
      });
    }
    count(corner[1], sizes[1], plan.rows, [&](Value* top) {
      const auto within = [&](unsigned level, Value* from, unsigned most) {
        return CreateBinaryIntrinsic(Intrinsic::umin, CreateSub(CreateAdd(corner[level], sizes[level]), from),
                                     getInt64(most));
      };
      Value* height = within(1, top, plan.rows);
      count(corner[0], sizes[0], width, [&](Value* position) {
        Value* length = within(0, position, width);
        BasicBlock* whole = new_block("rows");
        BasicBlock* apart = new_block();
        BasicBlock* after = new_block();
        CreateCondBr(
            CreateAnd(CreateICmpEQ(height, getInt64(plan.rows)), CreateICmpEQ(length, getInt64(width))),
            whole, apart);
        SetInsertPoint(whole);
        start_row(top);
        emit_whole_vector(together, position, apart);
        CreateBr(after);
        SetInsertPoint(apart);
        count(top, height, 1, [&](Value* row) {
          start_row(row);
          emit_row(plan, position, length);
        });
        CreateBr(after);
        SetInsertPoint(after);
      });
    });
  }

  void place(Value* position, unsigned width) {
    Value* slot = space_.kind == traversal::flat ? getInt64(0) : CreateNUWAdd(first_slot_, position);
    given(parameter::x, axes_[0]) = position;
    given(parameter::slot) = slot;
    given(parameter::sub_group) = CreateUDiv(slot, getInt64(space_.sub_group_width));
    given(parameter::lane) = width == 1 ? CreateURem(slot, getInt64(space_.sub_group_width)) : getInt64(0);
    given(parameter::vector_width) = getInt64(width);
  }

  void emit_whole_vector(const pattern_analysis& patterns, Value* position, BasicBlock* restart) {
    place(position, patterns.lanes.width);
    emit_vectorised(*this, patterns, cpu_, callees_, {arguments_, nullptr, restart, streaming_});
  }

  /// A vector has run from `start` to `next`. One short vector may be the rest of a long row, but a second
  /// one straight after it is a whole row. Returns where the next vector starts.
  Value* pass_tiny_rows(const pattern_analysis& across, Value* start, Value* next, Value* end) {
    const unsigned width = across.lanes.width;
    IRBuilder<> first(&function_.getEntryBlock().front());
    AllocaInst* last_short_end = first.CreateAlloca(getInt64Ty());
    first.CreateStore(getInt64(-1), last_short_end);

    Value* is_short = CreateICmpULE(CreateSub(next, start), getInt64(width / 2));
    Value* is_second = CreateAnd(is_short, CreateICmpEQ(CreateLoad(getInt64Ty(), last_short_end), start));
    CreateStore(CreateSelect(is_short, next, getInt64(-1)), last_short_end);
    BasicBlock* before = GetInsertBlock();
    BasicBlock* tiny = new_block("tiny_rows");
    BasicBlock* after = new_block();
    CreateCondBr(CreateAnd(is_second, CreateICmpULT(next, end)), tiny, after);

    SetInsertPoint(tiny);
    Value* further = CreateBinaryIntrinsic(Intrinsic::umin, end, CreateNUWAdd(next, getInt64(tiny_rows_run)));
    count(next, CreateSub(further, next), width, [&](Value* position) {
      place(position, width);
      emit_vectorised(*this, across, cpu_, callees_, {arguments_, CreateSub(further, position)});
    });
    BasicBlock* last = GetInsertBlock();
    CreateBr(after);
    SetInsertPoint(after);
    PHINode* resume = CreatePHI(getInt64Ty(), 2);
    resume->addIncoming(next, before);
    resume->addIncoming(further, last);
    return resume;
  }

  void emit_row(const region_plan& plan, Value* from, Value* length) {
    Value* end = CreateNUWAdd(from, length);
    const bool keeps_alignment = !plan.general || !plan.general->shortens();
    // Returns where the next vector starts.
    const auto run_vector = [&](const pattern_analysis& patterns, Value* position) {
      place(position, patterns.lanes.width);
      const bool is_whole = keeps_alignment && space_.granule(axes_[0]) % patterns.lanes.width == 0;
      Value* next = CreateNUWAdd(
          position,
          emit_vectorised(*this, patterns, cpu_, callees_,
                          {arguments_, is_whole ? nullptr : CreateSub(end, position), nullptr, streaming_}));
      return plan.across_rows && patterns.shortens() ? pass_tiny_rows(*plan.across_rows, position, next, end)
                                                     : next;
    };

    if (!plan.fast && !plan.general) {
      count(from, length, 1, [&](Value* position) {
        place(position, 1);
        CreateCall(plan.source.body, arguments_);
      });
      return;
    }
    if (!plan.fast || !plan.general) {
      const pattern_analysis& only = plan.fast ? *plan.fast : *plan.general;
      const auto* known = dyn_cast<ConstantInt>(length);
      if (keeps_alignment && known && known->getZExtValue() <= only.lanes.width) {
        run_vector(only, from);
      } else {
        loop(from, end, [&](Value* position) { return run_vector(only, position); });
      }
      return;
    }

    // The fast version has a loop of its own, so that what it hoists does not compete with the other's.
    Value* width = getInt64(plan.fast->lanes.width);
    loop(from, end, [&](Value* start) {
      BasicBlock* before = GetInsertBlock();
      BasicBlock* test = new_block("fast");
      BasicBlock* whole = new_block();
      BasicBlock* stopped = new_block();
      BasicBlock* general = new_block("general");
      BasicBlock* after = new_block();
      CreateBr(test);

      SetInsertPoint(test);
      PHINode* position = CreatePHI(getInt64Ty(), 2);
      position->addIncoming(start, before);
      Value* next = CreateNUWAdd(position, width);
      CreateCondBr(CreateICmpULE(next, end), whole, stopped);
      SetInsertPoint(whole);
      emit_whole_vector(*plan.fast, position, general);
      position->addIncoming(next, GetInsertBlock());
      CreateBr(test);

      SetInsertPoint(stopped);
      CreateCondBr(CreateICmpULT(position, end), general, after);
      SetInsertPoint(general);
      Value* reached = nullptr;
      const auto run_general = [&](Value* at) { return reached = run_vector(*plan.general, at); };
      if (plan.fast->lanes.width == plan.general->lanes.width) {
        run_general(position);
      } else {
        loop(position, CreateBinaryIntrinsic(Intrinsic::umin, next, end), run_general);
      }
      BasicBlock* last = GetInsertBlock();
      CreateBr(after);
      SetInsertPoint(after);
      PHINode* resume = CreatePHI(getInt64Ty(), 2);
      resume->addIncoming(end, stopped);
      resume->addIncoming(reached, last);
      return resume;
    });
  }

  Function& function_;
  const item_space& space_;
  ArrayRef<region_plan> plans_;
  std::uint64_t state_bytes_;
  processor& cpu_;
  vector_functions callees_;
  /// From the innermost loop to the outermost.
  std::array<unsigned, 3> axes_{0, 1, 2};
  std::array<Value*, parameter_count> arguments_{};
  Value* first_slot_ = getInt64(0);
  Value* streaming_ = nullptr;
};

void emit_entry(kernel_module& kernel, Function& walk, const processor& cpu) {
  IRBuilder<> builder(kernel.context);
  Type* pointer = builder.getPtrTy();
  auto* type = FunctionType::get(
      builder.getVoidTy(), {pointer, pointer, builder.getInt64Ty(), builder.getInt64Ty(), pointer}, false);
  Function* entry = Function::Create(type, GlobalValue::ExternalLinkage, "spoke_entry", *kernel.module);
  entry->setDoesNotThrow();
  cpu.claim(*entry);
  kernel.facts.entry = entry->getName();

  builder.SetInsertPoint(BasicBlock::Create(kernel.context, "", entry));
  const auto arena = [&](std::size_t offset, Type* member) {
    return builder.CreateLoad(member, builder.CreatePtrAdd(entry->getArg(4), builder.getInt64(offset)));
  };
  builder.CreateCall(
      &walk, {entry->getArg(0), entry->getArg(1), arena(offsetof(format::cpu_arena, static_local), pointer),
              arena(offsetof(format::cpu_arena, dynamic_local), pointer),
              arena(offsetof(format::cpu_arena, context), pointer), entry->getArg(2), entry->getArg(3),
              arena(offsetof(format::cpu_arena, streaming_bytes), builder.getInt64Ty())});
  builder.CreateRetVoid();
}

}  // namespace

Function* emit_walk(kernel_module& kernel, const item_space& space, ArrayRef<region_plan> plans,
                    std::uint64_t state_bytes, processor& cpu) {
  SmallVector<Type*> parameters(pointer_count, PointerType::get(kernel.context, 0));
  parameters.append(3, Type::getInt64Ty(kernel.context));
  // It stays a function of its own, because its parameters tell LLVM that the parts of the arena are
  // distinct.
  Function* walk = Function::Create(FunctionType::get(Type::getVoidTy(kernel.context), parameters, false),
                                    GlobalValue::InternalLinkage, "spoke_kernel", *kernel.module);
  const Function& model = *plans.front().source.body;
  for (unsigned index = 0; index < pointer_count; ++index) {
    walk->addParamAttrs(index, AttrBuilder(kernel.context, model.getAttributes().getParamAttrs(index)));
    walk->addParamAttr(index, Attribute::NoAlias);
  }
  walk->addFnAttrs(AttrBuilder(kernel.context, model.getAttributes().getFnAttrs()));
  walker(*walk, space, plans, state_bytes, cpu).emit();
  emit_entry(kernel, *walk, cpu);
  return walk;
}

Value* work_items_of(IRBuilderBase& builder, Function& walk, const item_space& space) {
  Value* units = builder.CreateSub(walk.getArg(pointer_count + 1), walk.getArg(pointer_count));
  return builder.CreateMul(units, space.items_in_group(builder, argument(walk, parameter::launch)));
}

}  // namespace spoke::codegen::cpu
