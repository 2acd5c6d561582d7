#include "codegen/cpu/emission/vector_functions.hpp"

#include "codegen/core/functions.hpp"
#include "codegen/cpu/emission/vectorise.hpp"
#include "codegen/cpu/scalar/prepare.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace spoke::codegen::cpu {

using namespace llvm;

/// Of one function and width. Further calls share a copy in which every argument varies.
constexpr std::size_t most_special_copies = 3;

Value* vector_functions::emit_call(lane_builder& lanes, CallInst& call) {
  std::vector<lane_pattern> parameters;
  for (Value* argument : call.args()) {
    const lane_pattern pattern = lanes.patterns[argument];
    parameters.push_back(pattern.is_certain() ? pattern : lane_pattern::varying());
  }
  const copy& chosen = copy_for(lanes, *call.getCalledFunction(), std::move(parameters));
  SmallVector<Value*> arguments;
  for (const auto& [argument, pattern] : zip(call.args(), chosen.parameters))
    arguments.push_back(pattern.stride ? lanes.first(argument) : lanes.wide(argument));
  arguments.push_back(lanes.bits(lanes.mask));
  return lanes.CreateCall(chosen.vector, arguments);
}

const vector_functions::copy& vector_functions::copy_for(const lane_builder& lanes, Function& scalar,
                                                         std::vector<lane_pattern> parameters) {
  auto& known = by_width_[{&scalar, lanes.width}];
  const auto find = [&] { return std::ranges::find(known, parameters, &copy::parameters); };
  if (find() == known.end() && known.size() >= most_special_copies)
    std::ranges::fill(parameters, lane_pattern::varying());
  if (find() != known.end()) return **find();

  SmallVector<Type*> types;
  for (const auto& [given, pattern] : zip(scalar.args(), parameters))
    types.push_back(pattern.stride ? given.getType() : lanes.wide_type(given.getType()));
  types.push_back(Type::getIntNTy(scalar.getContext(), lanes.width));
  Type* result = scalar.getReturnType();
  Function* vector = Function::Create(
      FunctionType::get(result->isVoidTy() ? result : lanes.wide_type(result), types, false),
      GlobalValue::InternalLinkage, scalar.getName() + ".x" + Twine(lanes.width), scalar.getParent());
  vector->addFnAttrs(AttrBuilder(scalar.getContext(), scalar.getAttributes().getFnAttrs()));
  // LLVM does not take a vector of pointers for an argument's memory.
  if (!scalar.doesNotAccessMemory()) vector->removeFnAttr(Attribute::Memory);
  return *known.emplace_back(&copies_.emplace_back(&scalar, lanes.width, std::move(parameters), vector));
}

Function& vector_functions::model_of(Function& scalar) {
  Function*& model = models_[&scalar];
  if (model) return *model;
  ValueToValueMapTy copied;
  model = CloneFunction(&scalar, copied);
  // Recursive calls must lead to the function, and not to its model.
  model->replaceAllUsesWith(&scalar);
  for (int added = 0; added < 2; ++added)
    std::exchange(model, with_parameter(*model, Type::getInt64Ty(scalar.getContext())))->eraseFromParent();
  make_structured(*model, cpu_);
  spread_variables(*model, model->getArg(scalar.arg_size()), last_parameter(*model));
  return *model;
}

void vector_functions::define(const copy& wanted) {
  lane_set lanes{.width = wanted.width, .parameters = wanted.parameters};
  lanes.parameters.insert(lanes.parameters.end(), {lane_pattern{1}, lane_pattern::uniform()});
  const pattern_analysis patterns(model_of(*wanted.scalar), cpu_, lanes);

  IRBuilder<> builder(BasicBlock::Create(wanted.vector->getContext(), "", wanted.vector));
  SmallVector<Value*> arguments(make_pointer_range(drop_end(wanted.vector->args())));
  arguments.append({builder.getInt64(0), builder.getInt64(wanted.width)});
  Value* mask = builder.CreateBitCast(last_parameter(*wanted.vector),
                                      FixedVectorType::get(builder.getInt1Ty(), wanted.width));
  builder.CreateRet(emit_vectorised(builder, patterns, cpu_, *this, arguments, mask));
}

void vector_functions::define_all() {
  // NOLINTNEXTLINE(modernize-loop-convert): defining a copy may ask for more.
  for (std::size_t next = 0; next < copies_.size(); ++next) define(copies_[next]);
  for (Function* model : make_second_range(models_)) {
    cpu_.forget(*model);
    model->eraseFromParent();
  }
  models_.clear();
}

}  // namespace spoke::codegen::cpu
