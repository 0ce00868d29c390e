// The meaning of every lanewise IR operation: its bits, its poison and its undefined behaviour.
// The folder, the interpreter and the prover all call `evaluate`.
#pragma once

#include "semantics/float_operations.h"
#include "semantics/integer_operations.h"
#include "semantics/wide_domain.h"

namespace lathe::semantics {

template <Domain B, Choices<B> C>
LATHE_INLINE Outcome<B> evaluateSelect(const Operation &operation, const Lane<B> &condition,
                                       const Lane<B> &a, const Lane<B> &b, C &choices) {
  const Bool<B> first = condition.bits != 0;
  const B bits = select(first, a.bits, b.bits);
  const Bool<B> poison = condition.poison || (first && a.poison) || (!first && b.poison);
  if (!operation.type.isFloat())
    return {bits, poison};
  return {withAllowedZeroSign(operation, bits, choices),
          poison || isRuledOutByFlags(operation, formatOf(operation.type), bits)};
}

/// `op` repeats `operation.op`, so that a caller who knows it gets the code for that case alone.
template <Domain B, Choices<B> C>
LATHE_INLINE Outcome<B> evaluate(ir::Op op, const Operation &operation,
                                 llvm::ArrayRef<Lane<B>> operands, C &choices) {
  // An operand that the operation lacks is never read.
  const Lane<B> &a = operands[0];
  const Lane<B> &b = operands[operands.size() > 1 ? 1 : 0];
  const Lane<B> &c = operands[operands.size() > 2 ? 2 : 0];
  if (op == ir::Op::Select)
    return evaluateSelect(operation, a, b, c, choices);
  if (op == ir::Op::Freeze)
    return {select(a.poison, choices.any(a.bits), a.bits)};

  const Bool<B> inherited = a.poison || b.poison || c.poison;
  if (isFloatOperation(op)) {
    const Lane<B> result = evaluateFloat(op, operation, operands, choices);
    return {result.bits, inherited || result.poison};
  }
  const B bits = integerResult(op, operation, a.bits, b.bits, c.bits);
  return {bits, inherited || makesIntegerPoison(op, operation, a.bits, b.bits, bits),
          isUndefinedDivision(op, a, b)};
}

/// `evaluate` with the usual choices, compiled once.
Outcome<Word> evaluate(const Operation &operation, llvm::ArrayRef<Lane<Word>> operands);
Outcome<Wide> evaluate(const Operation &operation, llvm::ArrayRef<Lane<Wide>> operands);

} // namespace lathe::semantics
