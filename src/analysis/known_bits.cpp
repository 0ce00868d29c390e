// Above 64 bits there are only known bits, which are found anew for each question.
#include "analysis/known_bits.h"

#include "analysis/facts.h"
#include "analysis/wide_bits.h"

namespace lathe::analysis {
namespace {

using namespace ir;
using llvm::KnownBits;

constexpr unsigned MaxDepth = 3;
/// Of wider integers only constants and extensions are looked at.
constexpr unsigned WidestOperation = 512;

Fact factOf(const Function &function, ValueId id, Context context) {
  return context.facts != nullptr ? context.facts->at(id, context.place) : Facts(function).of(id);
}

KnownBits bitsOf(const Function &function, ValueId id, Context context, unsigned depth) {
  const Value &value = function[id];
  const unsigned bits = value.type.bits;
  const auto operand = [&](unsigned index) {
    return bitsOf(function, function.operand(id, index), context, depth + 1);
  };
  KnownBits known(bits);
  if (isTracked(value.type)) {
    const Fact fact = factOf(function, id, context);
    known.Zero = fact.zeros;
    known.One = fact.ones;
    return known;
  }
  if (value.op == Op::Constant)
    return KnownBits::makeConstant(function.constantBits(id));
  if (value.op == Op::ConstantVector) {
    known = operand(0);
    for (unsigned lane = 1; lane < value.operandCount; ++lane)
      known = known.intersectWith(operand(lane));
    return known;
  }
  if (depth <= MaxDepth && (value.op == Op::ZExt || value.op == Op::SExt))
    return value.op == Op::ZExt ? operand(0).zext(bits) : operand(0).sext(bits);
  if (depth >= MaxDepth || bits > WidestOperation)
    return known;
  if (value.op == Op::Select)
    return operand(1).intersectWith(operand(2));
  return llvm::is_contained(WideOperations, value.op)
             ? transferBits(value.op, operand(0), operand(1))
             : known;
}

} // namespace

KnownBits transferBits(Op op, const KnownBits &left, const KnownBits &right) {
  // A shift by an unknown amount would try each.
  const bool isShift = op == Op::Shl || op == Op::LShr || op == Op::AShr;
  if (isShift && (!right.isConstant() || right.getConstant().uge(left.getBitWidth())))
    return {left.getBitWidth()};
  // clang-format off
  switch (op) {
  case Op::And: return left & right;
  case Op::Or: return left | right;
  case Op::Xor: return left ^ right;
  case Op::Add: return KnownBits::add(left, right);
  case Op::Mul: return KnownBits::mul(left, right);
  case Op::UDiv: return KnownBits::udiv(left, right);
  case Op::URem: return KnownBits::urem(left, right);
  case Op::Shl: return KnownBits::shl(left, right);
  case Op::LShr: return KnownBits::lshr(left, right);
  default: return KnownBits::ashr(left, right);
  }
  // clang-format on
}

KnownBits knownBits(const Function &function, ValueId id, Context context) {
  return bitsOf(function, id, context, 0);
}

unsigned signBits(const Function &function, ValueId id, Context context) {
  const Type type = function.type(id);
  if (isTracked(type))
    return type.bits + 1 - factOf(function, id, context).signedWidth();
  if (function.op(id) != Op::SExt)
    return knownBits(function, id, context).countMinSignBits();
  const ValueId narrow = function.operand(id, 0);
  const Type from = function.type(narrow);
  return type.bits - from.bits + (isTracked(from) ? signBits(function, narrow, context) : 1);
}

bool isNonZero(const Function &function, ValueId id, Context context) {
  if (isTracked(function.type(id)))
    return factOf(function, id, context).isNonZero();
  return knownBits(function, id, context).isNonZero() ||
         (context.facts != nullptr && context.facts->rulesOutZero(id, context.place));
}

} // namespace lathe::analysis
