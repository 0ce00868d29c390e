// The words of a rules file, and a cursor over them that keeps the first error.
#pragma once

#include "rules/rule.h"

#include <llvm/ADT/Twine.h>

namespace lathe::rules {

struct Token {
  enum class Kind : uint8_t { Name, Number, Symbol, End };

  Kind kind;
  llvm::StringRef text;
  Location location;
};

/// Any other character is a Symbol by itself, so this cannot fail. The last token is End.
std::vector<Token> tokenize(llvm::StringRef text);

/// The first error in a file.
struct Diagnostic {
  Location location;
  std::string message;

  bool failed() const { return !message.empty(); }
  void fail(Location at, const llvm::Twine &cause) {
    if (!failed())
      *this = {at, cause.str()};
  }
};

/// After an error it is at its end, so every loop over it stops.
class TokenReader {
public:
  /// `end` is the token after `tokens`, which messages name.
  TokenReader(llvm::ArrayRef<Token> tokens, Token end, Diagnostic &diagnostic)
      : tokens(tokens), end{Token::Kind::End, end.text, end.location}, diagnostic(&diagnostic) {}

  const Token &peek(unsigned ahead = 0) const {
    return ahead >= tokens.size() || diagnostic->failed() ? end : tokens[ahead];
  }
  bool atEnd() const { return peek().kind == Token::Kind::End; }
  bool at(llvm::StringRef text) const { return !atEnd() && peek().text == text; }
  Token take();
  bool accept(llvm::StringRef text);
  void expect(llvm::StringRef text);
  Token expectName(llvm::StringRef what);
  double expectNumber();
  /// Splits off the tokens before the first of `stops`.
  TokenReader takeUntil(llvm::ArrayRef<llvm::StringRef> stops);
  llvm::ArrayRef<Token> rest() const { return tokens; }
  /// A reader of other tokens that ends where this one does.
  TokenReader over(llvm::ArrayRef<Token> others) const { return {others, end, *diagnostic}; }

  /// Reports that `what` should stand at the cursor.
  void failExpecting(const llvm::Twine &what) const;

private:
  llvm::ArrayRef<Token> tokens;
  Token end;
  Diagnostic *diagnostic;
};

} // namespace lathe::rules
