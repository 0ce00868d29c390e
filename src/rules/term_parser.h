// Parses the values of a rule: its pattern, its results and its arithmetic on constants.
#pragma once

#include "rules/rule_builder.h"

#include <llvm/ADT/StringMap.h>

namespace lathe::rules {

/// `define (name parameter...) body`. Each use parses the body again, so its types are fresh.
struct Sequence {
  std::vector<llvm::StringRef> parameters;
  TokenReader body;
};

class TermParser {
public:
  TermParser(TokenReader tokens, RuleBuilder &builder, Job job,
             const llvm::StringMap<Sequence> &sequences)
      : tokens(tokens), builder(builder), job(job), sequences(sequences) {}

  /// A name, a number, `(operation ...)` or `{arithmetic}`.
  NodeId term();
  /// Infix arithmetic, which must be constant.
  NodeId arithmetic();
  /// Any number of `let name = term`.
  void bindings();
  /// `i32`, `half|float` and so on.
  TypeSet typeSet();
  TypeVariable namedType(const Token &name);
  /// Reads another part of the rule, with the names known so far.
  NodeId parseElsewhere(TokenReader other, NodeId (TermParser::*parse)());

  /// `{...}` in a pattern may use names that come after it, so it is parsed later.
  struct Deferred {
    NodeId constant;
    TokenReader arithmetic;
  };
  std::vector<Deferred> deferred;
  TokenReader tokens;
  /// Whether a select rule may compute with IR operations, as its `where` does.
  bool allowsOperations = false;

private:
  NodeId unguardedTerm();
  NodeId application();
  NodeId operation(ir::Op op, const Token &name);
  NodeId instruction(const Token &name);
  NodeId sequence(const Sequence &sequence, const Token &name);
  NodeId braces();
  NodeId variable();
  std::optional<NodeId> literal();
  NodeId number(const Token &token);
  NodeId real(double value, Location location);
  NodeId widthOf(TypeVariable type, Location location);
  NodeId binary(unsigned precedence);
  NodeId unary();
  NodeId nested(NodeId (TermParser::*parse)());
  llvm::SmallVector<NodeId, 4> operands();
  TypeVariable annotation();
  NodeId annotated(NodeId id, TypeVariable type);
  void bind(const Token &name, NodeId id);
  bool isCallable(llvm::StringRef name) const;

  RuleBuilder &builder;
  Job job;
  const llvm::StringMap<Sequence> &sequences;
  llvm::StringMap<NodeId> values;
  llvm::StringMap<TypeVariable> types;
  unsigned depth = 0;
};

} // namespace lathe::rules
