// Simplifies the arms of a select with what its condition says in each.
//
//   select %c, (mul (zext %c), %v), %w      =>     select %c, %v, %w
//   select (%x == 0), %y, (add %x, %y)      =>     add %x, %y
//
// Only lanewise operations are looked through, since the condition says nothing of other lanes. An
// arm may be replaced by a value with less poison. But for one arm to stand for both, it must be
// exactly the other where that is chosen, so that no poison is added.
#include "analysis/facts.h"
#include "opt/by_facts.h"
#include "semantics/fold.h"

namespace lathe::opt {
namespace {

using namespace ir;

constexpr unsigned MaxDepth = 3;

enum class Result : uint8_t { MayLosePoison, Exact };

class Substitution {
public:
  Substitution(Rewriter &rewriter, ValueId condition, bool truth, Result kind)
      : rewriter(rewriter), function(rewriter.function), condition(condition), truth(truth),
        kind(kind) {
    const Value &test = function[condition];
    if (test.op == Op::ICmp &&
        test.intPredicate() == (truth ? IntPredicate::Eq : IntPredicate::Ne) &&
        function.type(function.operand(condition, 0)).isInteger() &&
        rewriter.isNumber(function.operand(condition, 1))) {
      from = function.operand(condition, 0);
      to = function.operand(condition, 1);
    }
  }

  bool hasEquality() const { return from != None; }

  /// A constant or an existing value; `id` itself if nothing simpler is found.
  ValueId apply(ValueId id, unsigned depth = 0) {
    if (id == from)
      return to;
    if (function.isConstant(id))
      return id;
    if (const std::optional<bool> known = truthOf(id))
      return function.constant(function.type(id), *known ? 1 : 0);
    const Value value = function[id];
    if (depth == MaxDepth || !has(value.op, property::Lanewise) || value.op == Op::Freeze ||
        (kind == Result::Exact && (!value.type.isInteger() || value.hasFlags(flag::Annotated))))
      return id;

    auto operands = function.operands(id);
    bool changed = false;
    for (ValueId &operand : operands) {
      const ValueId original = std::exchange(operand, apply(operand, depth + 1));
      changed |= operand != original;
    }
    const ValueId simpler = changed ? simplify(value, operands) : None;
    return simpler != None ? simpler : id;
  }

private:
  std::optional<bool> truthOf(ValueId id) {
    if (id == condition)
      return truth;
    if (kind == Result::Exact || function.type(id) != function.type(condition))
      return std::nullopt;
    return rewriter.facts().implies(condition, truth, id);
  }

  /// Whether `constant` as the right operand leaves the left one as it is.
  bool isNeutral(Op op, ValueId constant) const {
    switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Or:
    case Op::Xor:
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
      return rewriter.isInteger(constant, 0);
    case Op::Mul:
    case Op::UDiv:
    case Op::SDiv:
      return function.type(constant).bits > 1 && rewriter.isInteger(constant, 1);
    default:
      return op == Op::And && rewriter.isInteger(constant, UINT64_MAX);
    }
  }

  /// Whether `constant` as the left operand is the result, whatever the right one is.
  bool absorbs(Op op, ValueId constant) const {
    if (op == Op::Or)
      return rewriter.isInteger(constant, UINT64_MAX);
    return llvm::is_contained({Op::And, Op::Mul, Op::Shl, Op::LShr, Op::AShr, Op::UDiv, Op::URem},
                              op) &&
           rewriter.isInteger(constant, 0);
  }

  ValueId simplify(const Value &value, llvm::ArrayRef<ValueId> operands) {
    if (llvm::all_of(operands, [&](ValueId id) { return rewriter.isNumber(id); }))
      return semantics::foldConstants(function, value.op, value.type, operands, value.detail,
                                      value.flags);
    if (value.op == Op::Select && rewriter.isInteger(operands[0], 0))
      return operands[2];
    if (value.op == Op::Select && rewriter.isInteger(operands[0], 1))
      return operands[1];
    if (operands.size() != 2 || !value.type.isInteger())
      return None;
    for (unsigned left = 0; left < (has(value.op, property::Commutes) ? 2 : 1); ++left) {
      if (isNeutral(value.op, operands[1 - left]) ||
          (kind == Result::MayLosePoison && absorbs(value.op, operands[left])))
        return operands[left];
    }
    return None;
  }

  Rewriter &rewriter;
  Function &function;
  ValueId condition;
  bool truth;
  Result kind;
  /// Where the condition has its truth, `from` equals the number `to`.
  ValueId from = None;
  ValueId to = None;
};

} // namespace

ValueId simplifySelectArms(Rewriter &rewriter, ValueId id) {
  Function &function = rewriter.function;
  const ValueId condition = function.operand(id, 0);
  if (function.isConstant(condition))
    return None;
  auto operands = function.operands(id);
  for (const bool truth : {true, false}) {
    ValueId &arm = operands[truth ? 1 : 2];
    const ValueId other = function.operand(id, truth ? 2 : 1);
    arm = Substitution(rewriter, condition, truth, Result::MayLosePoison).apply(arm);
    Substitution exact(rewriter, condition, truth, Result::Exact);
    if (exact.hasEquality() && exact.apply(other) == arm)
      return other;
  }
  if (operands == function.operands(id))
    return None;
  return rewriter.make(Op::Select, function.type(id), operands, 0, function[id].flags);
}

} // namespace lathe::opt
