// Integer predicates as sets of outcomes.
#pragma once

#include "ir/op.h"

#include <llvm/ADT/APInt.h>

namespace lathe::analysis {

namespace outcome {
enum : uint8_t { Less = 1, Equal = 2, Greater = 4 };
} // namespace outcome

constexpr bool isSigned(ir::IntPredicate predicate) {
  return predicate >= ir::IntPredicate::Sgt;
}

constexpr bool isEquality(ir::IntPredicate predicate) {
  return predicate <= ir::IntPredicate::Ne;
}

/// The outcomes for which it holds, in its own signed or unsigned order.
constexpr unsigned outcomesOf(ir::IntPredicate predicate) {
  using namespace outcome;
  constexpr uint8_t Orderings[] = {Greater, Greater | Equal, Less, Less | Equal};
  if (isEquality(predicate))
    return predicate == ir::IntPredicate::Eq ? Equal : Less | Greater;
  return Orderings[(static_cast<unsigned>(predicate) - 2) % 4];
}

constexpr bool isLess(ir::IntPredicate predicate) {
  return (outcomesOf(predicate) & ~outcome::Equal) == outcome::Less;
}

/// The predicate that holds when this one does not.
constexpr ir::IntPredicate inverse(ir::IntPredicate predicate) {
  using enum ir::IntPredicate;
  constexpr ir::IntPredicate Inverses[] = {Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt};
  return Inverses[static_cast<unsigned>(predicate)];
}

/// The predicate that says the same with its operands exchanged.
constexpr ir::IntPredicate swapped(ir::IntPredicate predicate) {
  using enum ir::IntPredicate;
  constexpr ir::IntPredicate Swapped[] = {Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge};
  return Swapped[static_cast<unsigned>(predicate)];
}

inline bool holds(ir::IntPredicate predicate, const llvm::APInt &left, const llvm::APInt &right) {
  const bool less = isSigned(predicate) ? left.slt(right) : left.ult(right);
  const unsigned result = left == right ? outcome::Equal : less ? outcome::Less : outcome::Greater;
  return (outcomesOf(predicate) & result) != 0;
}

/// A float predicate is a set of outcomes too. This exchanges "less" and "greater".
constexpr uint64_t swappedFloatOutcomes(uint64_t predicate) {
  return (predicate & 0b1001) | (predicate & 0b0010) << 1 | (predicate & 0b0100) >> 1;
}

} // namespace lathe::analysis
