// Constant folding. An undef operand counts as zero, which is one of its values, unless the
// operation only moves it. Undefined behaviour folds to poison.
#include "semantics/fold.h"

#include "semantics/evaluate.h"

namespace lathe::semantics {
namespace {

using ir::None;
using ir::Op;
using ir::Type;
using ir::ValueId;
using Lanes = llvm::SmallVector<ValueId, 16>;

/// False where the result depends on the launch, or on the last bit of the host's math library.
bool isKnownWhenCompiling(const Operation &operation) {
  if (operation.op == Op::AddrSpaceCast)
    return !hasAperture(operation.operandType) && operation.operandType.bits >= operation.type.bits;
  return !(operation.op >= Op::Exp && operation.op <= Op::Cos && operation.type.bits == 64);
}

class Folder {
public:
  Folder(ir::Function &function, const Operation &operation, llvm::ArrayRef<ValueId> operands)
      : function(function), operation(operation), type(operation.type), operands(operands) {}

  ValueId fold() {
    switch (operation.op) {
    case Op::Bitcast:
      return bitcast();
    case Op::BuildVector:
      return gather(operands);
    case Op::ExtractElement:
      return extractElement();
    case Op::InsertElement:
      return insertElement();
    case Op::ShuffleVector:
      return shuffle();
    case Op::ExtractValue:
      return function.op(operands[0]) == Op::Poison ? function.poison(type) : function.undef(type);
    case Op::CvtPkRtz:
      return packHalves();
    default:
      return ir::has(operation.op, ir::property::Lanewise) ? lanewise() : None;
    }
  }

private:
  /// A scalar stands for itself in every lane.
  ValueId laneOf(ValueId id, unsigned index) {
    const Type vector = function.type(id);
    if (!vector.isVector())
      return id;
    if (function.op(id) == Op::ConstantVector)
      return function.operand(id, index);
    return function.op(id) == Op::Undef ? function.undef(vector.scalar())
                                        : function.poison(vector.scalar());
  }

  /// The constant of the result's type that has these lanes.
  ValueId gather(llvm::ArrayRef<ValueId> lanes) {
    if (!type.isVector())
      return lanes[0];
    if (llvm::is_contained(lanes, None) ||
        llvm::any_of(lanes, [&](ValueId lane) { return function.op(lane) == Op::GlobalAddress; }))
      return None;
    if (function.isUndefOrPoison(lanes[0]) && llvm::all_equal(lanes))
      return function.op(lanes[0]) == Op::Undef ? function.undef(type) : function.poison(type);
    return function.constantVector(type, lanes);
  }

  template <Domain B> ValueId compute(llvm::ArrayRef<ValueId> scalars, Type result) {
    llvm::SmallVector<Lane<B>, 3> inputs;
    for (const ValueId id : scalars) {
      const ir::Value &value = function[id];
      if (value.op != Op::Constant)
        inputs.push_back({B::constant(value.type.bits, 0), value.op == Op::Poison});
      else if constexpr (std::is_same_v<B, Word>)
        inputs.push_back({{value.detail, value.type.bits}});
      else
        inputs.push_back({Wide(function.constantBits(id))});
    }
    const Outcome<B> outcome = evaluate(operation, inputs);
    if (outcome.poison || outcome.undefinedBehavior)
      return function.poison(result);
    return function.constant(result, outcome.bits.bits);
  }

  ValueId scalar(llvm::ArrayRef<ValueId> scalars) {
    if (operation.op == Op::Select && function.op(scalars[0]) == Op::Constant)
      return scalars[function[scalars[0]].detail != 0 ? 1 : 2];
    bool isWide = type.bits > 64;
    for (const ValueId id : scalars) {
      if (function.op(id) == Op::GlobalAddress || function.type(id).isAggregate())
        return None;
      isWide |= function.type(id).bits > 64;
    }
    return isWide ? compute<Wide>(scalars, type.scalar()) : compute<Word>(scalars, type.scalar());
  }

  ValueId lanewise() {
    if (!isKnownWhenCompiling(operation))
      return None;
    if (!type.isVector())
      return scalar(operands);
    Lanes lanes;
    llvm::SmallVector<ValueId, 3> scalars;
    llvm::SmallVector<ValueId, 3> previous;
    for (unsigned index = 0; index < type.lanes; ++index) {
      scalars.clear();
      for (const ValueId id : operands)
        scalars.push_back(laneOf(id, index));
      lanes.push_back(scalars == previous ? lanes.back() : scalar(scalars));
      std::swap(scalars, previous);
    }
    return gather(lanes);
  }

  /// A lane of the result is poison if any of its bits is, and undef if all are.
  ValueId bitcast() {
    const Type from = operation.operandType;
    llvm::APInt bits(from.totalBits(), 0);
    llvm::APInt undefBits = bits;
    llvm::APInt poisonBits = bits;
    for (unsigned index = 0; index < from.laneCount(); ++index) {
      const ValueId lane = laneOf(operands[0], index);
      const unsigned low = index * from.bits;
      if (function.op(lane) == Op::Constant)
        bits.insertBits(function.constantBits(lane), low);
      else if (function.isUndefOrPoison(lane))
        (function.op(lane) == Op::Undef ? undefBits : poisonBits).setBits(low, low + from.bits);
      else
        return None;
    }
    Lanes lanes;
    for (unsigned low = 0; low < bits.getBitWidth(); low += type.bits) {
      if (!poisonBits.extractBits(type.bits, low).isZero())
        lanes.push_back(function.poison(type.scalar()));
      else if (undefBits.extractBits(type.bits, low).isAllOnes())
        lanes.push_back(function.undef(type.scalar()));
      else
        lanes.push_back(function.constant(type.scalar(), bits.extractBits(type.bits, low)));
    }
    return gather(lanes);
  }

  /// The value of an index, if it is defined and below `limit`.
  std::optional<unsigned> indexBelow(ValueId id, unsigned limit) const {
    if (function.op(id) != Op::Constant || function.constantBits(id).uge(limit))
      return std::nullopt;
    return function.constantBits(id).getZExtValue();
  }

  ValueId extractElement() {
    const auto index = indexBelow(operands[1], operation.operandType.lanes);
    return index ? laneOf(operands[0], *index) : function.poison(type);
  }

  ValueId insertElement() {
    const auto index = indexBelow(operands[2], type.lanes);
    if (!index)
      return function.poison(type);
    Lanes lanes;
    for (unsigned lane = 0; lane < type.lanes; ++lane)
      lanes.push_back(lane == *index ? operands[1] : laneOf(operands[0], lane));
    return gather(lanes);
  }

  ValueId shuffle() {
    const unsigned count = operation.operandType.lanes;
    Lanes lanes;
    for (unsigned lane = 0; lane < type.lanes; ++lane) {
      const auto index = indexBelow(laneOf(operands[2], lane), 2 * count);
      lanes.push_back(index ? laneOf(operands[*index / count], *index % count)
                            : function.poison(type.scalar()));
    }
    return gather(lanes);
  }

  ValueId packHalves() {
    return foldConstants(function, Op::Bitcast, type, compute<Word>(operands, ir::I32));
  }

  ir::Function &function;
  const Operation &operation;
  Type type;
  llvm::ArrayRef<ValueId> operands;
};

} // namespace

ValueId foldConstants(ir::Function &function, Op op, Type type, llvm::ArrayRef<ValueId> operands,
                      uint64_t detail, uint16_t flags) {
  for (const ValueId id : operands)
    if (!function.isConstant(id))
      return None;
  if (operands.empty() || !ir::has(op, ir::property::Pure))
    return None;
  const Operation operation{op,    type,   function.type(operands[0]),
                            flags, detail, function.floatMode};
  return Folder(function, operation, operands).fold();
}

} // namespace lathe::semantics
