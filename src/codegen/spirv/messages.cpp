#include "codegen/core/builtins.hpp"
#include "codegen/passes/declarations.hpp"
#include "codegen/passes/inline.hpp"
#include "codegen/spirv/instructions.hpp"
#include "codegen/spirv/steps.hpp"
#include "format/message_ring.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>

namespace spoke::codegen::spirv {
namespace {

using format::message_ring;
using format::spirv_parameters;
using llvm::CallInst;
using llvm::StringRef;
using llvm::Value;

constexpr std::uint64_t word_bytes = sizeof(std::uint64_t);
/// It is in library/messages.hpp.
constexpr StringRef promotion = "__spoke_bits_as_double";

/// Collects printf's arguments, then writes the code that posts them.
class message {
public:
  /// `most_strings` is how many may share the room of one message.
  message(kernel_module& kernel, builder_type& builder, std::size_t most_strings)
      : kernel_(kernel),
        builder_(builder),
        longest_text_(message_ring::longest_message / (most_strings + 1)) {}

  void add_number(Value* number) {
    if (number->getType()->isPointerTy()) number = builder_.CreatePtrToInt(number, builder_.getInt64Ty());
    if (number->getType()->isFloatingPointTy())
      number = builder_.CreateBitCast(number, builder_.getInt64Ty());
    arguments_.push_back({builder_.CreateZExtOrTrunc(number, builder_.getInt64Ty())});
  }

  void add_text(StringRef text) {
    std::string& table = kernel_.facts.spirv.text;
    Value* start = load_parameter(builder_, builder_.getInt64Ty(), offsetof(spirv_parameters, text));
    add_number(builder_.CreateAdd(start, builder_.getInt64(table.size())));
    table.append(text).push_back('\0');
  }

  /// A string with a precision need not end in a null. A negative precision counts as none.
  void add_text(Value* text, Value* precision = nullptr) {
    if (StringRef constant; llvm::getConstantStringInfo(text, constant)) return add_text(constant);
    Value* limit = builder_.getInt64(longest_text_);
    if (precision) {
      limit = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, limit,
                                             builder_.CreateSExt(precision, limit->getType()));
    }
    arguments_.push_back({text, call("__spoke_text_length", builder_.getInt64Ty(), {text, limit})});
  }

  void post(bool is_failure) {
    kernel_.facts.spirv.posts_messages = true;
    Value* bytes = builder_.getInt64(sizeof(format::message_header) + arguments_.size() * word_bytes);
    for (argument& one : arguments_) {
      if (!one.length) continue;
      // The room is zeroed, so rounding up past the last character ends the string.
      Value* padded = builder_.CreateAdd(builder_.CreateOr(one.length, word_bytes - 1), builder_.getInt64(1));
      one.offset = std::exchange(bytes, builder_.CreateAdd(bytes, padded));
    }
    Value* ring = load_parameter(builder_, builder_.getPtrTy(), offsetof(spirv_parameters, messages));
    Value* room = call("__spoke_begin_message", builder_.getPtrTy(), {ring, bytes});
    std::uint64_t offset = sizeof(format::message_header);
    for (const argument& one : arguments_) {
      Value* word = one.value;
      if (one.length) {
        word = builder_.CreatePtrAdd(room, one.offset);
        builder_.CreateMemCpy(word, {}, one.value, {}, one.length);
      }
      builder_.CreateStore(word, builder_.CreatePtrAdd(room, builder_.getInt64(offset)));
      offset += word_bytes;
    }
    call("__spoke_end_message", builder_.getVoidTy(), {ring, room, bytes, builder_.getInt32(is_failure)});
  }

private:
  struct argument {
    Value* value;
    /// For a string that must be copied: its length, and its place in the message.
    Value* length = nullptr;
    Value* offset = nullptr;
  };

  /// The functions are in library/messages.hpp.
  Value* call(StringRef name, llvm::Type* result, llvm::ArrayRef<Value*> arguments) {
    const auto types = llvm::map_to_vector(arguments, [](const Value* value) { return value->getType(); });
    return builder_.CreateCall(
        kernel_.module->getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)), arguments);
  }

  kernel_module& kernel_;
  builder_type& builder_;
  const std::uint64_t longest_text_;
  llvm::SmallVector<argument> arguments_;
};

/// Adds the arguments that `format` converts.
void add_arguments(message& text, StringRef format, llvm::ArrayRef<llvm::Use> arguments,
                   builder_type& builder) {
  // Too few arguments are the user's mistake, of which Clang has warned.
  const auto next = [&]() -> Value* {
    return arguments.empty() ? builder.getInt32(0) : arguments.consume_front().get();
  };
  while (format.contains('%')) {
    format = format.split('%').second;
    const StringRef options = format.substr(0, format.find_first_not_of("-+ #'.*0123456789hljztL"));
    format = format.substr(options.size());
    if (format.consume_front("%")) continue;

    const auto [width, digits] = options.split('.');
    if (width.contains('*')) text.add_number(next());
    Value* precision = nullptr;
    if (digits.contains('*')) {
      text.add_number(precision = next());
    } else if (options.contains('.')) {
      precision = builder.getInt32(std::strtoul(digits.str().c_str(), nullptr, 10));
    }
    Value* argument = next();
    if (format.starts_with("s") && argument->getType()->isPointerTy()) {
      text.add_text(argument, precision);
    } else {
      text.add_number(argument);
    }
  }
}

Value* print(kernel_module& kernel, builder_type& builder, CallInst& call) {
  const llvm::ArrayRef<llvm::Use> arguments(call.arg_begin() + 1, call.arg_end());
  const auto is_pointer = [](const llvm::Use& use) { return use->getType()->isPointerTy(); };
  message text(kernel, builder, llvm::count_if(call.args(), is_pointer));
  text.add_text(call.getArgOperand(0));
  if (StringRef format; llvm::getConstantStringInfo(call.getArgOperand(0), format)) {
    add_arguments(text, format, arguments, builder);
  } else if (llvm::any_of(arguments, is_pointer)) {
    kernel.refuse(
        "printf is given a pointer or a string, but its format is not a constant; use a literal format");
  } else {
    for (Value* argument : arguments) text.add_number(argument);
  }
  text.post(false);
  return builder.getInt32(0);
}

/// SPIR-V cannot end a launch, so the work-item returns and the host ends the program.
void end_work_item(CallInst& call) {
  if (llvm::isa<llvm::UnreachableInst>(call.getNextNode())) {
    call.getNextNode()->eraseFromParent();
    builder_type(call.getParent()).CreateRetVoid();
  }
}

}  // namespace

void hide_printed_floats(kernel_module& kernel) {
  for (CallInst* call : calls_to(*kernel.module, "printf")) {
    builder_type builder(call);
    for (llvm::Use& argument : call->args()) {
      const auto* widened = llvm::dyn_cast<llvm::FPExtInst>(argument);
      if (!widened || !widened->getType()->isDoubleTy()) continue;
      Value* bits = builder.CreateBitCast(builder.CreateFPExt(widened->getOperand(0), builder.getFloatTy()),
                                          builder.getInt32Ty());
      argument.set(
          builder.CreateCall(declare_pure(builder, promotion, builder.getInt64Ty(), bits->getType()), bits));
    }
  }
}

void lower_messages(kernel_module& kernel) {
  llvm::Module& module = *kernel.module;
  replace_calls(module, "printf",
                [&](builder_type& builder, CallInst& call) { return print(kernel, builder, call); });
  replace_calls(module, "__assert_fail", [&](builder_type& builder, CallInst& call) {
    message text(kernel, builder, 3);
    text.add_text("%s:%u: %s: Assertion `%s' failed.\n");
    text.add_text(call.getArgOperand(1));
    text.add_number(call.getArgOperand(2));
    text.add_text(call.getArgOperand(3));
    text.add_text(call.getArgOperand(0));
    text.post(true);
    end_work_item(call);
    return nullptr;
  });
  for (const StringRef symbol : {"abort", "llvm.trap"}) {
    replace_calls(module, symbol, [&](builder_type& builder, CallInst& call) {
      message text(kernel, builder, 0);
      text.add_text("The kernel %s called abort.\n");
      text.add_text(kernel.mention_name());
      text.post(true);
      end_work_item(call);
      return nullptr;
    });
  }
  if (!kernel.facts.spirv.posts_messages) return;
  link_device_library(kernel);
  inline_calls(kernel);
}

}  // namespace spoke::codegen::spirv
