// Follows a lane through the instructions that only move it.
//
//   %a = insertelement <2 x i32> poison, i32 %x, i32 0
//   %b = shufflevector %a, poison, <0, 0>           =>    %b = build_vector %x, %x
//   %c = extractelement %b, i32 1                   =>    %x
#include "opt/rewriter.h"

namespace lathe::opt {
namespace {

using namespace ir;

/// These bound the work for one instruction.
constexpr unsigned MostSteps = 32;
constexpr unsigned MostLanes = 32;

/// Where a lane comes from: a scalar, or else a lane of a vector that is no mere move.
struct Source {
  ValueId value;
  unsigned lane = None;

  bool isScalar() const { return lane == None; }
};

/// One step back from `from`, or nothing if the trail ends there.
std::optional<Source> stepBack(Function &function, Source from) {
  const auto operand = [&](unsigned index) { return function.operand(from.value, index); };
  const Type scalar = function.type(from.value).scalar();
  switch (function.op(from.value)) {
  case Op::Undef:
    return Source{function.undef(scalar)};
  case Op::Poison:
    return Source{function.poison(scalar)};
  case Op::ConstantVector:
  case Op::BuildVector:
    return Source{operand(from.lane)};
  case Op::InsertElement:
    if (const auto index = function.smallConstant(operand(2)))
      return *index == from.lane ? Source{operand(1)} : Source{operand(0), from.lane};
    return std::nullopt;
  case Op::ShuffleVector: {
    const std::optional<Source> choice = stepBack(function, {operand(2), from.lane});
    const auto index = function.smallConstant(choice->value);
    if (!index)
      return Source{function.poison(scalar)};
    const unsigned lanes = function.type(operand(0)).lanes;
    return Source{operand(*index / lanes), static_cast<unsigned>(*index % lanes)};
  }
  default:
    return std::nullopt;
  }
}

Source sourceOf(Function &function, ValueId vector, unsigned lane) {
  Source source{vector, lane};
  for (unsigned step = 0; step < MostSteps && !source.isScalar(); ++step) {
    const std::optional<Source> earlier = stepBack(function, source);
    if (!earlier)
      break;
    source = *earlier;
  }
  return source;
}

ValueId simplifyExtract(Rewriter &rewriter, ValueId id) {
  Function &function = rewriter.function;
  const ValueId vector = function.operand(id, 0);
  const auto index = function.smallConstant(function.operand(id, 1));
  if (!index)
    return None;
  if (*index >= function.type(vector).lanes)
    return function.poison(function.type(id));
  const Source source = sourceOf(function, vector, *index);
  if (source.isScalar())
    return source.value;
  if (source.value == vector)
    return None;
  return rewriter.make(Op::ExtractElement, function.type(id),
                       {source.value, function.constant(I32, source.lane)});
}

/// The vector that has each of `sources` in its own lane, or None.
ValueId wholeVector(const Function &function, Type type, llvm::ArrayRef<Source> sources) {
  ValueId whole = None;
  for (auto [lane, item] : llvm::enumerate(sources)) {
    Source source = item;
    if (source.isScalar() && function.op(source.value) == Op::Poison)
      continue;
    if (source.isScalar() && function.op(source.value) == Op::ExtractElement &&
        function.smallConstant(function.operand(source.value, 1)) == lane)
      source = {function.operand(source.value, 0), static_cast<unsigned>(lane)};
    if (source.lane != lane || (whole != None && whole != source.value))
      return None;
    whole = source.value;
  }
  return whole != None && function.type(whole) == type ? whole : None;
}

ValueId simplifyVector(Rewriter &rewriter, ValueId id) {
  Function &function = rewriter.function;
  const Type type = function.type(id);
  if (type.lanes > MostLanes)
    return None;
  llvm::SmallVector<Source, 16> sources;
  for (unsigned lane = 0; lane < type.lanes; ++lane)
    sources.push_back(sourceOf(function, id, lane));
  if (const ValueId whole = wholeVector(function, type, sources); whole != None && whole != id)
    return whole;
  if (function.op(id) == Op::BuildVector || !llvm::all_of(sources, std::mem_fn(&Source::isScalar)))
    return None;
  const auto lanes = llvm::map_range(sources, std::mem_fn(&Source::value));
  return rewriter.make(Op::BuildVector, type, llvm::to_vector<16>(lanes));
}

/// Bitcasts may change the number of lanes, which rules cannot say.
ValueId simplifyBitcast(Rewriter &rewriter, ValueId id) {
  const Function &function = rewriter.function;
  const ValueId source = function.operand(id, 0);
  if (function.type(source) == function.type(id))
    return source;
  if (function.op(source) != Op::Bitcast)
    return None;
  return rewriter.make(Op::Bitcast, function.type(id), 0, 0, function.operand(source, 0));
}

} // namespace

std::optional<llvm::APInt> splatBits(const Function &function, ValueId id) {
  if (function.op(id) == Op::ConstantVector && llvm::all_equal(function.operands(id)))
    id = function.operand(id, 0);
  if (function.op(id) != Op::Constant)
    return std::nullopt;
  return function.constantBits(id);
}

ValueId simplifyLaneMoves(Rewriter &rewriter, ValueId id) {
  switch (rewriter.function.op(id)) {
  case Op::ExtractElement:
    return simplifyExtract(rewriter, id);
  case Op::InsertElement:
  case Op::ShuffleVector:
  case Op::BuildVector:
    return simplifyVector(rewriter, id);
  case Op::Bitcast:
    return simplifyBitcast(rewriter, id);
  default:
    return None;
  }
}

} // namespace lathe::opt
