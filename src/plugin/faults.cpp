#include "plugin/faults.hpp"

#include "format/device_library.hpp"
#include "ir/inline_ptx.hpp"
#include "plugin/device_module.hpp"
#include "plugin/front_end_marks.hpp"
#include "plugin/simplify.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

#include <optional>

using namespace llvm;

namespace spoke::plugin {
namespace {

/// Each is the end of a sentence that starts "a kernel cannot".
using verdict = std::optional<std::string>;

/// A function's or variable's qualified name, without its parameters, template arguments or result.
std::string readable(StringRef symbol) {
  std::string full = symbol.str();
  ItaniumPartialDemangler demangler;
  if (!demangler.partialDemangle(full.c_str())) {
    char* text = demangler.isFunction() ? demangler.getFunctionName(nullptr, nullptr)
                                        : demangler.finishDemangle(nullptr, nullptr);
    full = text;
    std::free(text);
  }
  static const Regex innermost_brackets(R"(([[:alnum:]_')])(<[^<>]*>|\[abi:[^]]*\]))");
  static const Regex scope_parameters(R"(\(([^()]|\([^()]*\))*\)( const)?::)");
  static const Regex closure(R"((\$_[0-9]+|'lambda[0-9]*')::operator(\(\))?)");
  const auto replace_all = [&](const Regex& pattern, StringRef with) {
    while (pattern.match(full)) full = pattern.sub(with, full);
  };
  replace_all(Regex(R"(\(anonymous namespace\)::)"), "");
  replace_all(innermost_brackets, R"(\1)");
  replace_all(scope_parameters, "::");
  replace_all(closure, "lambda");
  return full;
}

verdict judge_undefined(StringRef name) {
  static const Regex throwing("^(__cxa_(allocate_exception|throw|rethrow|bad_)|_ZSt[0-9]+__throw_)");
  static const Regex allocating(
      "^(_Zn[wa]|_Zd[la]|(malloc|calloc|realloc|aligned_alloc|posix_memalign|free)$)");
  if (throwing.match(name))
    return "throw an exception; write a status to memory for the host to check, or use assert";
  if (allocating.match(name)) {
    return "allocate or free memory; allocate it on the host with sycl::malloc_device or a buffer, or use an "
           "array of fixed size";
  }
  if (name == "__dynamic_cast") return "use dynamic_cast; keep a tag in the object and use static_cast";
  if (name.starts_with("__cxa_guard_") || name == "__cxa_atexit") {
    return "initialise a static variable when it runs; make the variable constexpr, or remove 'static'";
  }
  if (name.starts_with("_ZTW") || name.starts_with("_ZTH"))
    return "use a thread_local variable; use a local variable";
  if (name.starts_with("_ZNSo") || name.contains("basic_ostream"))
    return "write to a standard stream; use printf or sycl::stream";
  return "call '" + readable(name) +
         "', which has no definition in this file; define it in a header, or mark its "
         "declaration and definition SYCL_EXTERNAL";
}

verdict judge_intrinsic(const Function& intrinsic) {
  const StringRef name = intrinsic.getName();
  if (intrinsic.isTargetIntrinsic() || name == "llvm.readcyclecounter" ||
      name.starts_with("llvm.returnaddress") || name.starts_with("llvm.frameaddress") ||
      name.starts_with("llvm.coro.")) {
    return "use the host processor's intrinsic '" + name.str() + "'; write it in portable C++";
  }
  return {};
}

/// Kernels round to nearest, so code that follows the environment is right and code that names another way is
/// not.
bool names_another_rounding(const CallBase& call) {
  const auto* strict = dyn_cast<ConstrainedFPIntrinsic>(&call);
  const RoundingMode mode =
      strict ? strict->getRoundingMode().value_or(RoundingMode::Dynamic) : RoundingMode::Dynamic;
  return mode != RoundingMode::Dynamic && mode != RoundingMode::NearestTiesToEven;
}

verdict judge_call(const CallBase& call) {
  if (names_another_rounding(call)) return "round other than to nearest; remove '#pragma STDC FENV_ROUND'";
  if (call.isInlineAsm())
    return ir::is_inline_ptx(call) ? verdict() : "contain inline assembly other than PTX; write it in C++";
  const auto* callee = dyn_cast<Function>(call.getCalledOperand());
  if (callee == nullptr)
    return call.getFunctionType()->isVarArg() ? "call a variadic function; use a variadic template"
                                              : verdict();
  if (callee->isIntrinsic()) return judge_intrinsic(*callee);
  if (callee->isDeclaration() && !is_import(*callee)) {
    return format::is_in_device_library(callee->getName()) ? verdict() : judge_undefined(callee->getName());
  }
  if (callee->isVarArg())
    return "call the variadic function '" + readable(callee->getName()) + "'; use a variadic template";
  return {};
}

verdict judge_variable(const GlobalVariable& variable) {
  if (variable.getName().starts_with("_ZGV")) return judge_undefined("__cxa_guard_acquire");
  const std::string name = "'" + readable(variable.getName()) + "'";
  if (variable.isThreadLocal()) return "use the thread_local variable " + name + "; use a local variable";
  if (variable.getName().starts_with("_ZSt4c")) return judge_undefined("_ZNSo");
  if (variable.isConstant()) {
    return "read the constant " + name +
           ", whose value is in another file; define it 'inline constexpr' in a header";
  }
  return "use the host variable " + name +
         ", which is not a compile-time constant; make it constexpr, or copy it to "
         "a local variable and capture that";
}

/// Calls its visitor with each fault and the instructions that lead to it: calls, then the fault itself.
class fault_finder {
public:
  using visitor = function_ref<void(const std::string& fault, ArrayRef<const Instruction*> path)>;

  /// Returns whether every call is direct, and none recursive.
  static bool search(const Function& root, visitor visit) {
    fault_finder finder(visit);
    finder.enter(root);
    return finder.has_plain_calls_;
  }

private:
  explicit fault_finder(visitor visit) : visit_(visit) {}

  void enter(const Function& function) {
    if (!entered_.insert(&function).second) return;
    for (const Instruction& instruction : instructions(function)) {
      path_.push_back(&instruction);
      const auto* call = dyn_cast<CallBase>(&instruction);
      if (const verdict fault = judge(instruction)) {
        visit_(*fault, path_);
      } else if (call != nullptr && !call->isInlineAsm()) {
        follow(dyn_cast<Function>(call->getCalledOperand()));
      }
      path_.pop_back();
    }
  }

  void follow(const Function* callee) {
    if (callee == nullptr ||
        any_of(path_, [&](const Instruction* step) { return step->getFunction() == callee; })) {
      has_plain_calls_ = false;
    } else {
      enter(*callee);
    }
  }

  verdict judge(const Instruction& instruction) {
    const auto is_long_double = [](const Value* value) {
      return value->getType()->isX86_FP80Ty() || value->getType()->isFP128Ty();
    };
    if (is_long_double(&instruction) || any_of(instruction.operand_values(), is_long_double)) {
      return "compute with long double; use double";
    }
    if (const auto* array = dyn_cast<AllocaInst>(&instruction);
        array != nullptr && !isa<Constant>(array->getArraySize())) {
      return "have an array of variable length; give it a constant size, or use a local_accessor";
    }
    // Clang casts to a final class in this way, but each kernel has its own copy of a table.
    if (isa<ICmpInst>(instruction) && any_of(instruction.operand_values(), [](const Value* operand) {
          return isa<Constant>(operand) && getUnderlyingObject(operand)->getName().starts_with("_ZTV");
        }))
      return judge_undefined("__dynamic_cast");
    if (isa<IndirectBrInst>(instruction)) return "use a computed goto; use a switch";
    if (const auto* call = dyn_cast<CallBase>(&instruction)) {
      if (verdict fault = judge_call(*call)) return fault;
    }
    return judge_operands(instruction);
  }

  verdict judge_operands(const User& user) {
    for (const Value* operand : user.operand_values()) {
      // A function whose address is taken is judged apart, since nothing may ever call it.
      if (!isa<Constant>(operand) || isa<ConstantData, Function>(operand)) continue;
      const auto* variable = dyn_cast<GlobalVariable>(operand);
      if (variable != nullptr && is_type_table(*variable)) continue;
      if (variable != nullptr && variable->isDeclaration()) return judge_variable(*variable);
      if (!entered_.insert(operand).second) continue;
      if (verdict fault = judge_operands(*cast<Constant>(operand))) return fault;
    }
    return {};
  }

  visitor visit_;
  SmallPtrSet<const Value*, 32> entered_;
  SmallVector<const Instruction*> path_;
  bool has_plain_calls_ = true;
};

struct frame {
  StringRef symbol;
  /// Null in code that has no source locations.
  const DILocation* place = nullptr;

  bool is_library() const {
    if (!symbol.starts_with("_Z")) return false;
    const StringRef scope = symbol.ltrim("_ZNrVKRO");
    // The mangling abbreviates std and its commonest classes.
    return scope.starts_with("S") || any_of(library_namespaces, [&](StringRef name) {
             return scope.starts_with(std::to_string(name.size()) + name.str());
           });
  }
  std::string line() const {
    return place != nullptr ? (place->getFilename() + ":" + Twine(place->getLine())).str()
                            : "an unknown line";
  }
};

/// An instruction that has lost its line, as a hoisted allocation has, borrows that of a neighbour.
const DILocation* place_of(const Instruction& instruction) {
  for (const Instruction* near = &instruction; near != nullptr; near = near->getNextNode()) {
    if (near->getDebugLoc() && near->getDebugLoc().getLine() != 0) return near->getDebugLoc();
  }
  return instruction.getDebugLoc();
}

}  // namespace

verdict settle_faults(Function& root) {
  verdict first;
  const auto is_plain = [&](const Function& function) {
    first.reset();
    const bool has_plain_calls =
        fault_finder::search(function, [&](const std::string& fault, ArrayRef<const Instruction*>) {
          if (!first) first = fault;
        });
    return has_plain_calls && !first;
  };
  if (is_plain(root)) return {};
  simplify_until(root, is_plain);
  is_plain(root);
  return first;
}

fault_reporter::fault_reporter(const Module& device) {
  for (const Function& function : device) symbols_[function.getSubprogram()] = function.getName();
}

void fault_reporter::report(const Function& root, const std::string& title) {
  fault_finder::search(root, [&](const std::string& fault, ArrayRef<const Instruction*> path) {
    SmallVector<frame> chain;  // The innermost first.
    for (const Instruction* step : reverse(path)) {
      const DILocation* place = place_of(*step);
      if (place == nullptr) chain.push_back({step->getFunction()->getName()});
      for (; place != nullptr; place = place->getInlinedAt()) {
        chain.push_back({symbols_.lookup(place->getScope()->getSubprogram()), place});
      }
    }
    // Spoke's own wrappers around the user's function tell the user nothing.
    while (chain.size() > 1 && chain.back().is_library()) chain.pop_back();
    const frame& blamed = *find_if(drop_end(chain), [](const frame& step) { return !step.is_library(); });
    if (!reported_lines_.insert(blamed.line()).second) return;

    std::string message = "a kernel cannot " + fault;
    StringRef relation = "in";
    for (const frame& step : chain) {
      message += "\n    " + relation.str() + " '" + readable(step.symbol) + "' at " + step.line();
      relation = "called from";
    }
    message += "\n    which is " + title;
    root.getContext().diagnose(DiagnosticInfoUnsupported(root, message, DebugLoc(blamed.place)));
  });
}

}  // namespace spoke::plugin
