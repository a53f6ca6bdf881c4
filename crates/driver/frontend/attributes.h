// GCC's SuperH attributes and pragmas. Left to clang they would be skipped, and a handler would
// end in `rts`. Here each either works or is an error.

#pragma once

#include "clang/AST/Attr.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/ParsedAttr.h"
#include "clang/Sema/Sema.h"

namespace tombolo {
using namespace clang;

// Whether the whole file is compiled with -mrenesas. It is global because clang constructs the
// attribute handlers itself.
inline bool renesasConvention = false;

inline void reject(DiagnosticsEngine &diagnostics, SourceLocation place, const Twine &cause) {
  diagnostics.Report(place, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
      << cause.str();
}

struct SuperHAttributes : ParsedAttrInfo {
  SuperHAttributes() {
    static constexpr Spelling names[] = {
#define SPELLINGS(name) {ParsedAttr::AS_GNU, name}, {ParsedAttr::AS_C23, "gnu::" name}
        SPELLINGS("interrupt_handler"), SPELLINGS("nosave_low_regs"), SPELLINGS("renesas"),
        SPELLINGS("trap_exit"),         SPELLINGS("trapa_handler"),   SPELLINGS("sp_switch"),
        SPELLINGS("resbank"),           SPELLINGS("function_vector")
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

    if (name == "renesas")
      return renesasConvention ? AttributeApplied
                               : fail("is supported only in a file compiled with -mrenesas");
    if (name != "interrupt_handler" && name != "nosave_low_regs")
      return fail("is not supported");
    if (!isa<FunctionDecl>(declaration))
      return fail("applies only to a function; write it, or its pragma, before the function");
    // The back end finds this in @llvm.global.annotations.
    declaration->addAttr(AnnotateAttr::Create(sema.Context, name, nullptr, 0, attribute.getRange()));
    return AttributeApplied;
  }
};
inline ParsedAttrInfoRegistry::Add<SuperHAttributes> registration("superh", "");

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

inline void addPragmas(Preprocessor &preprocessor) {
  preprocessor.AddPragmaHandler(new AttributePragma("interrupt", "interrupt_handler"));
  preprocessor.AddPragmaHandler(new AttributePragma("nosave_low_regs", "nosave_low_regs"));
  preprocessor.AddPragmaHandler(new UnsupportedPragma("trapa"));
  preprocessor.AddPragmaHandler(new UnsupportedPragma("scalar_storage_order"));
}

} // namespace tombolo
