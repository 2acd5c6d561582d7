#include "plugin/attribute_tokens.hpp"

#include "plugin/ptx_constraints.hpp"

#include <clang/Lex/Preprocessor.h>

#include <optional>

using namespace clang;

namespace spoke::plugin {
namespace {

/// What the arguments of an attribute that Spoke acts on must be; empty for any other attribute.
StringRef rule_of(StringRef name) {
  if (name == "reqd_work_group_size" || name == "work_group_size_hint")
    return "work-group sizes must be positive";
  if (name == "reqd_sub_group_size") return "the sub-group size must be positive";
  if (name == "device_has") return "device_has takes values of sycl::aspect";
  return {};
}

StringRef spelling_of(const Token& token) {
  return token.is(tok::identifier) ? token.getIdentifierInfo()->getName() : "";
}

bool is_our_scope(StringRef name) { return name == "sycl" || name == "cl" || name == "intel"; }

/// The OpenCL spellings, as in `__attribute__((reqd_work_group_size(8, 8, 1)))`.
bool is_our_gnu_attribute(StringRef name) {
  return name == "reqd_work_group_size" || name == "work_group_size_hint" || name == "vec_type_hint" ||
         name == "intel_reqd_sub_group_size";
}

class rewriter {
public:
  explicit rewriter(Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  /// Sees each token once, after macro expansion and just before the parser does.
  void operator()(const Token& token) {
    const tok::TokenKind kind = token.getKind();
    if (kind == tok::kw_asm || assembly_.is_in_statement())
      assembly_.look_at(const_cast<Token&>(token), preprocessor_);
    const bool is_word_of_template = kind == tok::identifier && template_words_;
    if (list_ || !assertions_.empty() || is_word_of_template || is_landmark[kind]) return look_at(token);
    previous_[1] = std::exchange(previous_[0], kind);
  }

private:
  /// Outside attributes and templates' declarations, no other token changes anything.
  static constexpr auto is_landmark = [] {
    std::array<bool, tok::NUM_TOKENS> table{};
    for (const tok::TokenKind kind : {tok::l_paren, tok::r_paren, tok::l_square, tok::r_square, tok::l_brace,
                                      tok::r_brace, tok::semi, tok::kw_template})
      table[kind] = true;
    return table;
  }();

  [[gnu::noinline]] void look_at(const Token& token) {
    const tok::TokenKind kind = token.getKind();
    if (kind == tok::r_paren || kind == tok::r_square || kind == tok::r_brace) --depth_;
    if (list_) {
      continue_list(token);
    } else if (kind == tok::l_square && previous_[0] == tok::l_square) {
      list_ = attribute_list{.depth = depth_ + 1, .is_gnu = false};
    } else if (kind == tok::l_paren && previous_[0] == tok::l_paren && previous_[1] == tok::kw___attribute) {
      list_ = attribute_list{.depth = depth_ + 1, .is_gnu = true};
    } else {
      if (!assertions_.empty()) place_assertions(kind);
      follow_template(token);
    }
    if (kind == tok::l_paren || kind == tok::l_square || kind == tok::l_brace) ++depth_;
    previous_[1] = std::exchange(previous_[0], kind);
  }

  struct attribute_list {
    int depth;
    bool is_gnu;
    bool at_start_of_attribute = true;
    /// From `[[using sycl: ...]]`.
    StringRef common_scope = {};
  };

  void follow_template(const Token& token) {
    if (token.isOneOf(tok::semi, tok::l_brace, tok::r_brace)) {
      template_words_.reset();
    } else if (token.is(tok::kw_template) && !template_words_) {
      template_words_.emplace();
    } else if (template_words_ && token.is(tok::identifier) && previous_[0] != tok::coloncolon) {
      template_words_->push_back(token.getIdentifierInfo());
    }
  }

  bool names_template_parameter(ArrayRef<Token> arguments) const {
    return template_words_ &&
           llvm::any_of(llvm::zip(arguments, arguments.drop_front()), [&](const auto& pair) {
             const auto& [before, word] = pair;
             return word.is(tok::identifier) && before.isNot(tok::coloncolon) &&
                    spelling_of(word) != "sycl" &&
                    llvm::is_contained(*template_words_, word.getIdentifierInfo());
           });
  }

  template <unsigned Length>
  DiagnosticBuilder warn(SourceLocation place, const char (&message)[Length]) {
    DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
    return diagnostics.Report(place, diagnostics.getCustomDiagID(DiagnosticsEngine::Warning, message));
  }

  void continue_list(const Token& token) {
    if (depth_ < list_->depth || (depth_ == list_->depth && token.is(tok::comma))) {
      if (!attribute_.empty()) finish_attribute();
      list_->at_start_of_attribute = true;
      if (depth_ < list_->depth) list_.reset();
    } else if (previous_[0] == tok::kw_using) {
      list_->common_scope = spelling_of(token);
    } else if (depth_ == list_->depth && token.is(tok::colon)) {
      list_->at_start_of_attribute = true;
    } else {
      const bool starts = std::exchange(list_->at_start_of_attribute, false);
      if (starts ? starts_our_attribute(spelling_of(token)) : !attribute_.empty()) take(token);
    }
  }

  bool starts_our_attribute(StringRef word) const {
    return list_->is_gnu ? is_our_gnu_attribute(word)
                         : is_our_scope(word) || is_our_scope(list_->common_scope);
  }

  /// Leaves a comma in the token's place, since an attribute list may hold any number of those.
  void take(const Token& token) {
    attribute_.push_back(token);
    const Token comma = make_token(tok::comma, token.getLocation());
    if (preprocessor_.isBacktrackEnabled() && preprocessor_.IsPreviousCachedToken(token)) {
      preprocessor_.ReplacePreviousCachedToken(comma);
    }
    // The watcher is handed the very token that the parser is about to get.
    const_cast<Token&>(token) = comma;
  }

  void finish_attribute() {
    ArrayRef<Token> tokens = attribute_;
    StringRef scope = list_->common_scope;
    if (tokens.size() > 2 && tokens[1].is(tok::coloncolon)) {
      scope = spelling_of(tokens[0]);
      tokens = tokens.drop_front(2);
    }
    StringRef name = spelling_of(tokens[0]);
    name.consume_front("intel_");
    if (scope == "intel" && name == "sub_group_size") name = "reqd_sub_group_size";
    if (!rule_of(name).empty()) {
      add_assertion(name, tokens[0].getLocation(), tokens.drop_front());
    } else if (scope == "sycl" && name != "vec_type_hint") {
      warn(tokens[0].getLocation(), "SYCL has no attribute '%0'; it is ignored") << name;
    }
    attribute_.clear();
  }

  void add_assertion(StringRef name, SourceLocation place, ArrayRef<Token> arguments) {
    const auto add = [&](tok::TokenKind kind) -> Token& {
      return assertions_.emplace_back(make_token(kind, place));
    };
    add(tok::kw_static_assert).setIdentifierInfo(preprocessor_.getIdentifierInfo("static_assert"));
    add(tok::l_paren);
    for (const StringRef word : {StringRef("sycl"), StringRef("detail"), StringRef("attribute"), name}) {
      add(tok::coloncolon);
      add(tok::identifier).setIdentifierInfo(preprocessor_.getIdentifierInfo(word));
    }
    llvm::append_range(assertions_, arguments);
    needs_body_ |= names_template_parameter(arguments);
    sets_size_ |= name != "device_has";
    add(tok::comma);
    preprocessor_.CreateString(('"' + rule_of(name).str() + '"'), add(tok::string_literal), place, place);
    add(tok::r_paren);
    add(tok::semi);
    // Both kinds of list open with two brackets.
    function_depth_ = list_->depth - 2;
  }

  void place_assertions(tok::TokenKind kind) {
    if (depth_ == function_depth_ && kind == tok::semi && needs_body_) {
      // After a template's declaration its parameters are out of scope. device_has is usual there, on
      // functions that are not kernels.
      if (sets_size_)
        warn(assertions_.front().getLocation(),
             "an attribute that depends on the function's own template parameters takes effect only on its "
             "definition");
    } else if (depth_ == function_depth_ && (kind == tok::l_brace || kind == tok::semi)) {
      auto stream = std::make_unique<Token[]>(assertions_.size());
      llvm::copy(assertions_, stream.get());
      preprocessor_.EnterTokenStream(std::move(stream), assertions_.size(), /*DisableMacroExpansion=*/true,
                                     /*IsReinject=*/false);
    } else if (depth_ >= function_depth_) {
      return;
    }
    assertions_.clear();
    needs_body_ = sets_size_ = false;
  }

  static Token make_token(tok::TokenKind kind, SourceLocation place) {
    Token token;
    token.startToken();
    token.setKind(kind);
    token.setLocation(place);
    token.setLength(1);
    return token;
  }

  Preprocessor& preprocessor_;
  /// The preprocessor takes only one watcher.
  ptx_constraints assembly_;
  /// The latest first.
  tok::TokenKind previous_[2] = {tok::unknown, tok::unknown};
  /// How many brackets of any kind are open.
  int depth_ = 0;
  std::optional<attribute_list> list_;
  SmallVector<Token> attribute_;
  /// These wait for the body, or the end, of the function that is declared at `function_depth_`.
  SmallVector<Token> assertions_;
  int function_depth_ = 0;
  bool needs_body_ = false;
  bool sets_size_ = false;
  /// In a template's declaration, its unqualified names so far, among which are its parameters.
  std::optional<SmallVector<const IdentifierInfo*>> template_words_;
};

}  // namespace

void rewrite_kernel_attributes(Preprocessor& preprocessor) {
  // Coverage mapping asks to see the tokens of directives too.
  preprocessor.setPreprocessToken(false);
  preprocessor.setTokenWatcher(rewriter(preprocessor));
}

}  // namespace spoke::plugin
