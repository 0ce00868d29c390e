// Follows poison back from one value to its possible sources, and forward from those to another.
#include "analysis/poison.h"

namespace lathe::analysis {
namespace {

using namespace ir;

constexpr unsigned MostDepth = 3;

/// Whether the result can be poison only through an operand.
bool makesNoPoison(const Function &function, ValueId id) {
  constexpr uint16_t Harmless = flag::NoSignedZeros | flag::AllowReciprocal | flag::AllowContract |
                                flag::ApproximateFunctions | flag::AllowReassociation;
  const Value &value = function[id];
  if (!has(value.op, property::Lanewise) || (value.flags & ~Harmless) != 0)
    return false;
  switch (value.op) {
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
  case Op::UShlSat:
  case Op::SShlSat:
    return function.smallConstant(function.operand(id, 1)).value_or(UINT64_MAX) < value.type.bits;
  case Op::Abs:
  case Op::Ctlz:
  case Op::Cttz:
    return function.smallConstant(function.operand(id, 1)) == 0;
  default:
    return value.op != Op::FPToSI && value.op != Op::FPToUI;
  }
}

bool reaches(const Function &function, ValueId cause, ValueId effect, unsigned depth) {
  if (cause == effect)
    return true;
  if (depth == MostDepth)
    return false;
  if (function.op(effect) == Op::Select)
    return reaches(function, cause, function.operand(effect, 0), depth + 1);
  return spreadsPoison(function.op(effect)) &&
         llvm::any_of(function.operands(effect), [&](ValueId operand) {
           return reaches(function, cause, operand, depth + 1);
         });
}

bool isDefinedByItself(const Function &function, ValueId id) {
  const Value &value = function[id];
  if (value.hasFlags(flag::Annotated))
    return function.annotations.lookup(id).isDefined;
  return llvm::is_contained({Op::Constant, Op::GlobalAddress, Op::Freeze, Op::Alloca}, value.op) ||
         (has(value.op, property::Pure) && value.operandCount == 0);
}

bool isDefined(const Function &function, ValueId id, unsigned depth) {
  if (isDefinedByItself(function, id))
    return true;
  if (function.op(id) != Op::ConstantVector && (depth >= MostDepth || !makesNoPoison(function, id)))
    return false;
  return llvm::all_of(function.operands(id),
                      [&](ValueId operand) { return isDefined(function, operand, depth + 1); });
}

bool implies(const Function &function, ValueId cause, ValueId effect, unsigned depth) {
  const Op op = function.op(cause);
  if (isDefinedByItself(function, cause) || reaches(function, cause, effect, 0))
    return true;
  if (op != Op::ConstantVector && (depth == MostDepth || !makesNoPoison(function, cause)))
    return false;
  return llvm::all_of(function.operands(cause), [&](ValueId operand) {
    return implies(function, operand, effect, std::min(depth + 1, MostDepth));
  });
}

} // namespace

bool isDefined(const Function &function, ValueId id) {
  return isDefined(function, id, 0);
}

bool poisonImplies(const Function &function, ValueId cause, ValueId effect) {
  return implies(function, cause, effect, 0);
}

} // namespace lathe::analysis
