// A function's constants, each made once.
#include "ir/function.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/Hashing.h>

namespace lathe::ir {
namespace {

constexpr unsigned FirstConstants = 8;

/// The operation goes in the high bits of the kind, which no TypeKind reaches.
uint64_t keyOf(Op op, Type type) {
  return type.key() ^ (static_cast<uint64_t>(op) << 5);
}

} // namespace

const llvm::fltSemantics &floatSemantics(Type type) {
  switch (type.kind) {
  case TypeKind::Half:
    return llvm::APFloat::IEEEhalf();
  case TypeKind::BFloat:
    return llvm::APFloat::BFloat();
  case TypeKind::Float:
    return llvm::APFloat::IEEEsingle();
  default:
    return llvm::APFloat::IEEEdouble();
  }
}

ValueId Function::intern(Op op, Type type, uint64_t detail) {
  // A table that grows by itself starts with 64 entries.
  if (constants.empty())
    constants = decltype(constants)(FirstConstants);
  const auto [entry, isNew] = constants.try_emplace({keyOf(op, type), detail});
  if (isNew)
    entry->second = create(op, type, {}, detail);
  return entry->second;
}

ValueId Function::constant(Type type, uint64_t bits) {
  if (type.isVector()) {
    const llvm::SmallVector<ValueId, 16> lanes(type.lanes, constant(type.scalar(), bits));
    return constantVector(type, lanes);
  }
  if (type.bits > 64)
    return constant(type, llvm::APInt(type.bits, bits));
  return intern(Op::Constant, type, bits & llvm::maskTrailingOnes<uint64_t>(type.bits));
}

ValueId Function::constant(Type type, const llvm::APInt &bits) {
  if (type.bits <= 64)
    return constant(type, bits.getZExtValue());
  if (type.isVector()) {
    const llvm::SmallVector<ValueId, 16> lanes(type.lanes, constant(type.scalar(), bits));
    return constantVector(type, lanes);
  }
  const auto [entry, isNew] = wideConstantIndex.try_emplace(bits, wideConstants.size());
  if (isNew)
    wideConstants.push_back(bits);
  return intern(Op::Constant, type, entry->second);
}

ValueId Function::floatConstant(Type type, double number) {
  llvm::APFloat converted(number);
  bool inexact = false;
  converted.convert(floatSemantics(type), llvm::APFloat::rmNearestTiesToEven, &inexact);
  return constant(type, converted.bitcastToAPInt());
}

ValueId Function::constantVector(Type type, llvm::ArrayRef<ValueId> lanes) {
  for (uint64_t hash = llvm::hash_value(lanes);; ++hash) {
    const auto [entry, isNew] = constants.try_emplace({keyOf(Op::ConstantVector, type), hash});
    if (isNew)
      return entry->second = create(Op::ConstantVector, type, lanes);
    if (lanes.equals(operands(entry->second)))
      return entry->second;
  }
}

ValueId Function::copyConstant(const Function &from, ValueId id) {
  const Value value = from[id];
  if (value.op == Op::Constant && value.type.bits > 64)
    return constant(value.type, from.constantBits(id));
  if (value.op != Op::ConstantVector) {
    const ValueId copy = intern(value.op, value.type, value.detail);
    values[copy].flags = value.flags;
    return copy;
  }
  auto lanes = from.operands(id);
  for (ValueId &lane : lanes)
    lane = copyConstant(from, lane);
  return constantVector(value.type, lanes);
}

llvm::APInt Function::constantBits(ValueId id) const {
  const Value &value = values[id];
  return value.type.bits > 64 ? wideConstants[value.detail]
                              : llvm::APInt(value.type.bits, value.detail);
}

} // namespace lathe::ir
