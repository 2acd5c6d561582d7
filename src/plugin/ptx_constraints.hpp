// The host's parser refuses PTX's register constraints, or gives them other meanings. So in inline PTX each
// becomes "r", and codegen chooses the register by the operand's type.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include <optional>
#include <string>

namespace spoke::plugin {

class ptx_constraints {
public:
  bool is_in_statement() const { return text_.has_value(); }

  /// Takes `asm`, then each token for as long as it `is_in_statement`. May change the token.
  void look_at(clang::Token& token, clang::Preprocessor& preprocessor);

private:
  /// The instructions so far.
  std::optional<std::string> text_;
  int depth_ = 0;
  bool has_reached_operands_ = false;
};

}  // namespace spoke::plugin
