// Above 64 bits, only constants and extensions are looked at.
#include "analysis/known_bits.h"

#include "analysis/facts.h"

namespace lathe::analysis {
namespace {

using namespace ir;

Fact factOf(const Function &function, ValueId id, Context context) {
  return context.facts != nullptr ? context.facts->at(id, context.place) : Facts(function).of(id);
}

bool extendsTrackedValue(const Function &function, ValueId id) {
  return (function.op(id) == Op::ZExt || function.op(id) == Op::SExt) &&
         isTracked(function.type(function.operand(id, 0)));
}

} // namespace

llvm::KnownBits knownBits(const Function &function, ValueId id, Context context) {
  const Type type = function.type(id);
  llvm::KnownBits known(type.bits);
  if (isTracked(type)) {
    const Fact fact = factOf(function, id, context);
    known.Zero = fact.zeros;
    known.One = fact.ones;
  } else if (function.op(id) == Op::Constant) {
    known = llvm::KnownBits::makeConstant(function.constantBits(id));
  } else if (extendsTrackedValue(function, id)) {
    known = knownBits(function, function.operand(id, 0), context);
    known = function.op(id) == Op::ZExt ? known.zext(type.bits) : known.sext(type.bits);
  }
  return known;
}

unsigned signBits(const Function &function, ValueId id, Context context) {
  const Type type = function.type(id);
  if (isTracked(type))
    return type.bits + 1 - factOf(function, id, context).signedWidth();
  if (function.op(id) == Op::SExt && extendsTrackedValue(function, id))
    return type.bits + 1 - factOf(function, function.operand(id, 0), context).signedWidth();
  return knownBits(function, id, context).countMinSignBits();
}

bool isNonZero(const Function &function, ValueId id, Context context) {
  return isTracked(function.type(id)) ? factOf(function, id, context).isNonZero()
                                      : knownBits(function, id, context).isNonZero();
}

} // namespace lathe::analysis
