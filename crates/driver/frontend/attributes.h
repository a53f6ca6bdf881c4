// GCC's SuperH attributes and pragmas. Left to clang they would be skipped, and a handler would
// end in `rts`. Here each either works or is an error.

#pragma once

#include "clang/AST/Attr.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/ParsedAttr.h"
#include "clang/Sema/Sema.h"

namespace tombolo {
using namespace clang;

// An attribute that says how a function is entered or left, with its argument if it takes one.
struct HandlerAttribute {
  const FunctionDecl *function;
  SourceLocation place;
  std::string name, value;
};

// It is global because clang constructs the attribute handlers itself.
inline std::vector<HandlerAttribute> handlerAttributes;

inline void reject(DiagnosticsEngine &diagnostics, SourceLocation place, const Twine &cause) {
  diagnostics.Report(place, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
      << cause.str();
}

struct SuperHAttributes : ParsedAttrInfo {
  SuperHAttributes() {
    static constexpr Spelling names[] = {
#define SPELLINGS(name) {ParsedAttr::AS_GNU, name}, {ParsedAttr::AS_C23, "gnu::" name}
        SPELLINGS("interrupt_handler"), SPELLINGS("nosave_low_regs"), SPELLINGS("trap_exit"),
        SPELLINGS("trapa_handler"),     SPELLINGS("sp_switch"),       SPELLINGS("resbank"),
        SPELLINGS("function_vector"),   SPELLINGS("renesas")
#undef SPELLINGS
    };
    Spellings = names;
    OptArgs = 1;
  }

  AttrHandling handleDeclAttribute(Sema &sema, Decl *declaration,
                                   const ParsedAttr &attribute) const override {
    std::string fullName = attribute.getNormalizedFullName();
    StringRef name = fullName;
    name.consume_front("gnu::");
    auto fail = [&](StringRef cause) {
      reject(sema.getDiagnostics(), attribute.getLoc(), "the '" + name + "' attribute " + cause);
      return AttributeNotApplied;
    };

    // `RespellRenesas` has missed it.
    if (name == "renesas")
      return fail("is not supported in this place");
    if (name == "resbank" || name == "function_vector")
      return fail("needs SH-2A, which is not supported");
    auto *function = dyn_cast<FunctionDecl>(declaration);
    if (!function)
      return fail("applies only to a function; write it, or its pragma, before the function");

    bool hasExpression = attribute.getNumArgs() == 1 && attribute.isArgExpr(0);
    const Expr *argument = hasExpression ? attribute.getArgAsExpr(0)->IgnoreParenCasts() : nullptr;
    std::string value;
    if (name == "trap_exit") {
      auto number = argument ? argument->getIntegerConstantExpr(sema.Context) : std::nullopt;
      if (!number || *number < 0 || *number > 255)
        return fail("takes a constant from 0 to 255");
      value = std::to_string(number->getExtValue());
    } else if (name == "sp_switch") {
      auto *text = dyn_cast_or_null<StringLiteral>(argument);
      if (!text || !text->isOrdinary() || text->getLength() == 0)
        return fail("takes the name of a variable, as a string");
      value = text->getString();
    } else if (attribute.getNumArgs() != 0) {
      return fail("takes no arguments");
    }
    handlerAttributes.push_back({function, attribute.getLoc(), name.str(), value});
    return AttributeApplied;
  }
};
inline ParsedAttrInfoRegistry::Add<SuperHAttributes> registration("superh", "");

// Respells the attribute `renesas` as one that clang knows. A calling convention is part of a
// function's type, so that calls through pointers have it, and a plugin cannot add to a type. So
// on a function it becomes `ms_abi`, which means nothing else here, and on a struct `ms_struct`.
class RespellRenesas {
  enum Place { Elsewhere, AfterKeyword, AfterTag, AfterMembers };

  Preprocessor &preprocessor;
  // Where we are in `struct TAG { ... }`. Attributes do not move it.
  Place place = Elsewhere;
  // For each open brace, whether it holds the members of a struct or union.
  std::vector<bool> braces;
  // How many parentheses are open in an `__attribute__`, or -1 outside one.
  int depth = -1;
  bool followsScope = false;

  Place placeAfter(const Token &token) {
    if (token.is(tok::l_brace)) {
      braces.push_back(place == AfterKeyword || place == AfterTag);
    } else if (token.is(tok::r_brace) && !braces.empty()) {
      bool heldMembers = braces.back();
      braces.pop_back();
      return heldMembers ? AfterMembers : Elsewhere;
    } else if (token.is(tok::identifier) && place == AfterKeyword) {
      return AfterTag;
    }
    return token.isOneOf(tok::kw_struct, tok::kw_union) ? AfterKeyword : Elsewhere;
  }

public:
  explicit RespellRenesas(Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  // The parser is about to be given this very token.
  void operator()(const Token &token) {
    if (token.is(tok::kw___attribute))
      depth = 0;
    else if (depth < 0)
      place = placeAfter(token);
    else if (token.is(tok::l_paren))
      depth++;
    else if (token.is(tok::r_paren))
      depth = depth == 1 ? -1 : depth - 1;

    if ((depth == 2 || followsScope) && token.is(tok::identifier)) {
      StringRef name = token.getIdentifierInfo()->getName();
      bool onRecord = place == AfterKeyword || place == AfterMembers;
      if (name == "renesas" || name == "__renesas__")
        const_cast<Token &>(token).setIdentifierInfo(
            preprocessor.getIdentifierInfo(onRecord ? "ms_struct" : "ms_abi"));
    }
    followsScope = token.is(tok::coloncolon);
  }
};

// A pragma that stands for an attribute on the next declaration.
class AttributePragma : public PragmaHandler {
  StringRef attribute;

public:
  AttributePragma(StringRef name, StringRef attribute) : PragmaHandler(name), attribute(attribute) {}

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer, Token &name) override {
    Token next;
    preprocessor.Lex(next);
    if (next.isNot(tok::eod))
      return reject(preprocessor.getDiagnostics(), next.getLocation(),
                    "#pragma " + getName() + " takes no arguments");

    const tok::TokenKind kinds[] = {tok::kw___attribute, tok::l_paren, tok::l_paren,
                                    tok::identifier,     tok::r_paren, tok::r_paren};
    auto tokens = std::make_unique<Token[]>(std::size(kinds));
    for (auto [index, kind] : llvm::enumerate(kinds)) {
      tokens[index].startToken();
      tokens[index].setKind(kind);
      tokens[index].setLocation(name.getLocation());
    }
    tokens[0].setIdentifierInfo(preprocessor.getIdentifierInfo("__attribute__"));
    tokens[3].setIdentifierInfo(preprocessor.getIdentifierInfo(attribute));
    preprocessor.EnterTokenStream(std::move(tokens), std::size(kinds),
                                  /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
  }
};

struct UnsupportedPragma : PragmaHandler {
  using PragmaHandler::PragmaHandler;

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer, Token &name) override {
    reject(preprocessor.getDiagnostics(), name.getLocation(),
           "#pragma " + getName() + " is not supported");
  }
};

inline void extend(Preprocessor &preprocessor) {
  preprocessor.setTokenWatcher(RespellRenesas(preprocessor));
  preprocessor.AddPragmaHandler(new AttributePragma("interrupt", "interrupt_handler"));
  preprocessor.AddPragmaHandler(new AttributePragma("nosave_low_regs", "nosave_low_regs"));
  preprocessor.AddPragmaHandler(new AttributePragma("trapa", "trapa_handler"));
  preprocessor.AddPragmaHandler(new UnsupportedPragma("scalar_storage_order"));
}

} // namespace tombolo
