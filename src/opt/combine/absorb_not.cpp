// Removes a "not" that the instructions before it can take in at no cost.
//
//   not (a < b and select c, 1, not d)      =>      a >= b or select c, 0, d
//
// Each of them is replaced by one that gives the opposite, and has no flags.
#include "analysis/predicates.h"
#include "opt/combine/steps.h"

namespace lathe::opt {
namespace {

using namespace ir;

constexpr unsigned MaxDepth = 3;

/// How an operation gives its opposite: as `op`, with the operands in `inverted` inverted.
struct Inversion {
  Op op;
  unsigned inverted;
};

llvm::SmallVector<Inversion, 2> inversionsOf(Op op) {
  switch (op) {
  case Op::ICmp:
  case Op::FCmp:
    return {{op, 0}};
  case Op::And:
    return {{Op::Or, 0b11}};
  case Op::Or:
    return {{Op::And, 0b11}};
  case Op::SMin:
    return {{Op::SMax, 0b11}};
  case Op::SMax:
    return {{Op::SMin, 0b11}};
  case Op::UMin:
    return {{Op::UMax, 0b11}};
  case Op::UMax:
    return {{Op::UMin, 0b11}};
  case Op::Select:
    return {{op, 0b110}};
  case Op::Xor:
    return {{op, 0b10}, {op, 0b01}};
  case Op::Add:
    return {{Op::Sub, 0b01}};
  case Op::Sub:
    return {{Op::Add, 0b01}};
  case Op::AShr:
  case Op::SExt:
  case Op::Trunc:
    return {{op, 0b01}};
  default:
    return {};
  }
}

class Inverter {
public:
  explicit Inverter(Rewriter &rewriter) : rewriter(rewriter), function(rewriter.function) {}

  bool isNot(ValueId id) const {
    return function.op(id) == Op::Xor && rewriter.isInteger(function.operand(id, 1), UINT64_MAX);
  }

  bool isFree(ValueId id, unsigned depth) const {
    return rewriter.isNumber(id) || isNot(id) || findInversion(id, depth);
  }

  ValueId invert(ValueId id, unsigned depth) {
    const Value value = function[id];
    if (isNot(id))
      return function.operand(id, 0);
    const std::optional<Inversion> inversion = findInversion(id, depth);
    if (!inversion)
      return rewriter.make(Op::Xor, value.type, {id, function.allOnes(value.type)});
    auto operands = function.operands(id);
    for (auto [index, operand] : llvm::enumerate(operands))
      if ((inversion->inverted >> index & 1) != 0)
        operand = invert(operand, depth + 1);
    uint64_t predicate = 0;
    if (value.op == Op::ICmp)
      predicate = static_cast<uint64_t>(analysis::inverse(value.intPredicate()));
    else if (value.op == Op::FCmp)
      predicate = value.detail ^ 0b1111;
    return rewriter.make(inversion->op, value.type, operands, predicate);
  }

private:
  std::optional<Inversion> findInversion(ValueId id, unsigned depth) const {
    if (depth == MaxDepth || !function.hasOneUse(id))
      return std::nullopt;
    for (const Inversion inversion : inversionsOf(function.op(id))) {
      bool isPossible = true;
      for (unsigned index = 0; index < function.operandCount(id) && isPossible; ++index)
        isPossible = (inversion.inverted >> index & 1) == 0 ||
                     isFree(function.operand(id, index), depth + 1);
      if (isPossible)
        return inversion;
    }
    return std::nullopt;
  }

  Rewriter &rewriter;
  Function &function;
};

} // namespace

ValueId absorbNot(Rewriter &rewriter, ValueId id) {
  Inverter inverter(rewriter);
  if (!inverter.isNot(id))
    return None;
  const ValueId operand = rewriter.function.operand(id, 0);
  return inverter.isFree(operand, 0) ? inverter.invert(operand, 0) : None;
}

} // namespace lathe::opt
