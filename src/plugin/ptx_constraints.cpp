#include "plugin/ptx_constraints.hpp"

#include "ir/inline_ptx.hpp"

using namespace clang;

namespace spoke::plugin {

void ptx_constraints::look_at(Token& token, Preprocessor& preprocessor) {
  if (token.is(tok::kw_asm)) {
    *this = {};
    text_.emplace();
  } else if (token.is(tok::l_paren)) {
    ++depth_;
  } else if (token.is(tok::semi) || (token.is(tok::r_paren) && --depth_ == 0)) {
    text_.reset();
  } else if (token.isOneOf(tok::colon, tok::coloncolon)) {
    has_reached_operands_ = true;
  } else if (token.is(tok::string_literal) && depth_ == 1) {
    std::string spelling = preprocessor.getSpelling(token);
    if (!has_reached_operands_) {
      static const llvm::Regex escape(R"(\\[nt]|")");
      while (escape.match(spelling)) spelling = escape.sub(" ", spelling);
      *text_ += spelling;
      return;
    }
    static const llvm::Regex constraint(R"(^("[=+&]*)[hlfd]"$)");
    // The host's own assembly has no typed instructions, whatever else it resembles.
    static const llvm::Regex typed(R"(\.[busf](8|16|32|64))");
    if (!constraint.match(spelling) || !typed.match(*text_) || !ir::looks_like_ptx(*text_)) return;
    const bool is_cached = preprocessor.isBacktrackEnabled() && preprocessor.IsPreviousCachedToken(token);
    preprocessor.CreateString(constraint.sub(R"(\1r")", spelling), token, token.getLocation(),
                              token.getLocation());
    if (is_cached) preprocessor.ReplacePreviousCachedToken(token);
  }
}

}  // namespace spoke::plugin
