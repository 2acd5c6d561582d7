// The generator's state and rules. Its methods are in values.cpp, memory.cpp, statements.cpp and calls.cpp.
//
// Every value and every point of control has a `spread`: how far it may differ among work-items. A barrier or
// a collective is written only where control has not spread too far, and a variable is assigned only where
// neither control nor the value has spread further than the variable may.
#pragma once

#include "selftest/random/dice.hpp"
#include "selftest/random/generator.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <array>
#include <vector>

namespace spoke::random {

using llvm::Type;
using llvm::Value;

enum class spread { by_group, by_sub_group, by_item };

/// Each kernel uses a random few, because a rare fault often needs some other feature to be absent.
enum class feature {
  loops,
  switches,
  gotos,
  jumps,
  arrays,
  large_arrays,
  records,
  vectors,
  floats,
  atomics,
  barriers,
  calls,
  count
};

/// What a work-item may do with memory that its group shares, until the next barrier.
enum class sharing { nothing, own_element, read_any, add_to_any };

struct place {
  Value* address = nullptr;
  Type* type = nullptr;
};

struct variable : place {
  spread limit = spread::by_item;
  bool is_counter = false;
};

struct private_array : place {
  unsigned length = 0;
};

struct jump_target {
  llvm::BasicBlock* block = nullptr;
  /// How far the code at the target expects control to have spread.
  spread limit = spread::by_item;
};

/// What is in scope. Each nested construct changes a copy.
struct context {
  spread control = spread::by_group;
  int nesting_left = 0;
  std::vector<variable> variables;
  std::vector<private_array> arrays;
  std::vector<jump_target> targets;
  /// For static local, dynamic local and global memory.
  std::array<sharing, 3> shared{};

  context within(spread condition) const {
    context inner = *this;
    inner.control = std::max(control, condition);
    --inner.nesting_left;
    return inner;
  }
};

/// What all the functions of a kernel share.
struct kernel_state {
  std::uint64_t features_ = 0;
  int longest_block_ = 1;
  /// How each output lays out its slots.
  std::array<unsigned, buffer_count> layouts_{};
  std::array<place, 3> shared_regions_;
  // Computed once, at the start of the kernel.
  Value* item_ = nullptr;
  Value* item_count_ = nullptr;
  Value* local_item_ = nullptr;
  Value* group_size_ = nullptr;
};

class writer : kernel_state {
public:
  writer(llvm::Module& module, const plan& planned, const std::set<part_id>& left_out,
         std::vector<part_id>& parts)
      : module_(module), plan_(planned), left_out_(left_out), parts_(parts), ir_(module.getContext()) {}

  void kernel(dice d);

private:
  using body = llvm::function_ref<void()>;

  // values.cpp
  bool left_out(const dice& d);
  bool uses(feature which) const { return (features_ >> static_cast<int>(which) & 1) != 0; }
  bool grouped() const { return plan_.kernel.kind == kernel_kind::nd_range; }
  bool has_sub_groups() const { return plan_.kernel.required_sub_group_size != 0; }
  spread any_spread(dice& d, spread limit) const;
  Type* type_of(element type);
  Type* any_integer_type(dice& d);
  Type* any_type(dice& d);
  Value* call(llvm::StringRef builtin, Type* result, llvm::ArrayRef<Value*> arguments = {});
  Value* by_axis(llvm::StringRef builtin, unsigned axis);
  Value* linear(llvm::StringRef id, llvm::StringRef size);
  Value* position(dice d, spread limit);
  Value* constant(dice d, Type* type);
  Value* without_nan(Value* value);
  Value* convert(dice d, Value* value, Type* type);
  Value* leaf(dice d, const context& here, Type* type, spread limit);
  Value* division(dice d, const context& here, spread limit, Value* left, Value* right);
  Value* integer_operation(dice d, const context& here, spread limit, Value* left, Value* right);
  Value* float_operation(dice d, Value* left, Value* right);
  Value* inexact_operation(dice d, Value* left, Value* right);
  Value* segment_start();
  Value* segment_members();
  Value* segment_shuffle(dice d, const context& here, spread limit, int depth);
  Value* collective(dice d, const context& here, spread limit, int depth);
  Value* condition(dice d, const context& here, spread limit, int depth);
  Value* expression(dice d, const context& here, Type* type, spread limit, int depth);
  Value* either(Value* test, llvm::function_ref<Value*()> if_true, llvm::function_ref<Value*()> if_false);

  // memory.cpp
  Value* allocate(Type* type);
  Value* argument(Type* type, std::size_t offset);
  place element_of(buffer_id buffer, Value* index);
  Value* load(const place& from);
  void store(Value* value, const place& to);
  Value* index_below(dice d, const context& here, spread limit, Value* length);
  Value* butterfly_index(dice d, const context& here, spread limit, Value* length);
  Value* wrapping_index(dice d, const context& here, spread limit);
  Value* slot_index(unsigned layout, Value* slot);
  place own_slot(dice d, const context& here, buffer_id buffer);
  place shared_element(unsigned region, Value* index);
  place writable_place(dice d, const context& here);
  Value* read_input(dice d, const context& here, spread limit);
  Value* read_memory(dice d, const context& here, spread limit);
  Value* row_times_column(dice d);
  Value* atomic(int operation, Value* address, Value* operand);
  void update_counter(dice d, const context& here);
  void update_atomically(dice d, const context& here);
  void copy_records(dice d, const context& here);
  void with_private_array(dice d, const context& here);

  // statements.cpp
  llvm::BasicBlock* new_block(const char* name);
  void branch(Value* test, body if_true, body if_false);
  void assign(dice d, const context& here, Value* value = nullptr);
  void jump(dice d, const context& here);
  void choice(dice d, const context& here);
  void multiway(dice d, const context& here);
  void loop(dice d, const context& here);
  void tangle(dice d, const context& here);
  void phase(dice d, const context& here);
  void statement(dice d, const context& here);
  void block(dice d, const context& here);

  // calls.cpp
  std::vector<Value**> launch_values();
  llvm::Function* define_function(dice d, context here, const std::vector<Value*>& passed, Type* result,
                                  bool is_recursive) const;
  Value* call_one_of(dice d, const context& here, llvm::ArrayRef<llvm::Function*> callees,
                     std::vector<Value*> passed);
  void call_function(dice d, const context& here);

  llvm::Module& module_;
  const plan& plan_;
  const std::set<part_id>& left_out_;
  std::vector<part_id>& parts_;
  llvm::IRBuilder<> ir_;
  llvm::Function* function_ = nullptr;
};

}  // namespace spoke::random
