// Finds where each bit of a graph of shifts, masks and ors comes from. If all are from one value,
// a shift, a rotation or a reversal of it, with a mask, may do the same in fewer instructions.
//
//   or (shl x, 24), (or (and (shl x, 8), 0xff0000), ...)    =>    bswap x
//   lshr (bswap x), 24                                      =>    and x, 255
#include "analysis/facts.h"
#include "opt/combine/steps.h"

#include <numeric>

namespace lathe::opt {
namespace {

using namespace ir;

/// Bounds the work for one instruction.
constexpr unsigned MostValues = 32;
constexpr int8_t Zero = -1;
/// In place of a reversal: an operation that moves no bit.
constexpr Op InOrder = Op::Bitcast;

struct Moves {
  ValueId source;
  /// For each bit, its position in the source, or Zero.
  std::array<int8_t, 64> from;

  static Moves none(ValueId source) {
    Moves moves{source};
    moves.from.fill(Zero);
    return moves;
  }
};

/// Where a reversal of `width` bits puts a bit. Any other operation leaves it in place.
int reversed(Op order, unsigned width, int bit) {
  const int last = static_cast<int>(width) - 1;
  return order == Op::BSwap ? (last - bit) ^ 7 : order == Op::BitReverse ? last - bit : bit;
}

class Tracer {
public:
  explicit Tracer(const Function &function) : function(function) {}

  /// A value that does more than move the bits of one other is its own source.
  Moves trace(ValueId id) {
    for (const auto &[value, moves] : known)
      if (value == id)
        return moves;
    std::optional<Moves> moves = ++visits <= MostValues ? traceOperation(id) : std::nullopt;
    if (!moves) {
      moves = Moves::none(id);
      std::iota(moves->from.begin(), moves->from.begin() + function.type(id).bits, 0);
    }
    return known.emplace_back(id, *moves).second;
  }

private:
  /// `origin` gives the bit of `operand` for a bit of the result. One out of range is zero.
  template <typename Origin> Moves rearrange(ValueId operand, unsigned width, Origin origin) {
    const Moves before = trace(operand);
    Moves after = Moves::none(before.source);
    for (unsigned bit = 0; bit < width; ++bit)
      if (const unsigned old = origin(bit); old < before.from.size())
        after.from[bit] = before.from[old];
    return after;
  }

  static std::optional<Moves> join(Moves left, const Moves &right) {
    if (left.source != right.source)
      return std::nullopt;
    for (auto [bit, other] : llvm::zip(left.from, right.from)) {
      if (bit != Zero && other != Zero && bit != other)
        return std::nullopt;
      bit = std::max(bit, other);
    }
    return left;
  }

  std::optional<Moves> traceOperation(ValueId id) {
    const Value &value = function[id];
    if (!has(value.op, property::Lanewise))
      return std::nullopt;
    const unsigned width = value.type.bits;
    const ValueId first = function.operand(id, 0);
    if (value.op == Op::Or) {
      const Moves left = trace(first);
      return join(left, trace(function.operand(id, 1)));
    }
    if (llvm::is_contained({Op::ZExt, Op::Trunc, Op::BSwap, Op::BitReverse}, value.op) &&
        analysis::isTracked(function.type(first)))
      return rearrange(first, width, [&](int bit) { return reversed(value.op, width, bit); });

    const auto constant = splatBits(function, function.operand(id, value.operandCount - 1));
    if (!constant)
      return std::nullopt;
    const uint64_t by = *constant;
    if (value.op == Op::And)
      return rearrange(first, width, [&](unsigned bit) { return by >> bit & 1 ? bit : None; });
    if (by >= width || (value.op != Op::Shl && value.op != Op::LShr && value.op != Op::FShl))
      return std::nullopt;
    const Moves shifted = rearrange(
        first, width, [&](unsigned bit) { return value.op == Op::LShr ? bit + by : bit - by; });
    if (value.op != Op::FShl)
      return shifted;
    return join(shifted, rearrange(function.operand(id, 1), width,
                                   [&](unsigned bit) { return bit + width - by; }));
  }

  const Function &function;
  llvm::SmallVector<std::pair<ValueId, Moves>, MostValues> known;
  unsigned visits = 0;
};

/// Resize the source to `width` bits, apply `order`, shift left or rotate, resize, and mask.
struct Plan {
  Op order;
  unsigned width;
  bool rotates = false;
  int shift = 0;
  std::optional<uint64_t> mask;
  unsigned cost = 0;
};

std::optional<Plan> complete(Plan plan, const Moves &moves, unsigned sourceWidth, unsigned width) {
  const int planWidth = static_cast<int>(plan.width);
  std::optional<int> shift;
  uint64_t wanted = 0;
  for (int bit = 0; std::cmp_less(bit, width); ++bit) {
    if (moves.from[bit] == Zero)
      continue;
    int distance = bit - reversed(plan.order, plan.width, moves.from[bit]);
    distance += plan.rotates && distance < 0 ? planWidth : 0;
    if (moves.from[bit] >= planWidth || shift.value_or(distance) != distance)
      return std::nullopt;
    shift = distance;
    wanted |= uint64_t{1} << bit;
  }
  plan.shift = shift.value_or(0);
  for (unsigned bit = 0; bit < std::min(sourceWidth, plan.width); ++bit) {
    unsigned place = reversed(plan.order, plan.width, static_cast<int>(bit)) + plan.shift;
    place = plan.rotates ? place % width : place;
    if (place < width && (wanted >> place & 1) == 0)
      plan.mask = wanted;
  }
  plan.cost = (plan.width != sourceWidth) + (plan.order != InOrder) + (plan.shift != 0) +
              (plan.width != width) + plan.mask.has_value();
  return plan;
}

std::optional<Plan> findPlan(const Moves &moves, unsigned sourceWidth, unsigned width) {
  std::optional<Plan> best;
  const auto consider = [&](const Plan &start) {
    const std::optional<Plan> plan = complete(start, moves, sourceWidth, width);
    if (plan && (!best || plan->cost < best->cost))
      best = plan;
  };
  consider({InOrder, sourceWidth});
  consider({InOrder, width, /*rotates=*/true});
  const unsigned used = llvm::alignTo(*llvm::max_element(moves.from) + 1, 16);
  for (const unsigned reversedWidth : {sourceWidth, width, used}) {
    if (reversedWidth % 16 == 0 && reversedWidth != 0)
      consider({Op::BSwap, reversedWidth});
    if (reversedWidth != 0)
      consider({Op::BitReverse, reversedWidth});
  }
  return best;
}

ValueId carryOut(Rewriter &rewriter, const Plan &plan, ValueId value, Type type) {
  Function &function = rewriter.function;
  const auto resize = [&](unsigned width) {
    value = rewriter.make(function.type(value).bits > width ? Op::Trunc : Op::ZExt,
                          type.withScalar(Type::integer(width)), 0, 0, value);
  };
  const auto apply = [&](Op op, uint64_t constant) {
    const Type own = function.type(value);
    value = rewriter.make(op, own, {value, function.constant(own, constant)});
  };
  resize(plan.width);
  if (plan.order != InOrder)
    value = rewriter.make(plan.order, function.type(value), value);
  if (plan.shift < 0)
    apply(Op::LShr, -plan.shift);
  resize(type.bits);
  if (plan.shift > 0 && plan.rotates)
    value = rewriter.make(Op::FShl, type, {value, value, function.constant(type, plan.shift)});
  else if (plan.shift > 0)
    apply(Op::Shl, plan.shift);
  if (plan.mask)
    apply(Op::And, *plan.mask);
  return value;
}

/// Whether `id` joins bits that were moved, or moves those that were reversed.
bool isWorthTracing(const Function &function, ValueId id) {
  const auto operandIsOneOf = [&](unsigned index, std::initializer_list<Op> ops) {
    return llvm::is_contained(ops, function.op(function.operand(id, index)));
  };
  const std::initializer_list<Op> moves = {Op::Or,   Op::And,   Op::Shl,   Op::LShr,      Op::FShl,
                                           Op::ZExt, Op::Trunc, Op::BSwap, Op::BitReverse};
  switch (function.op(id)) {
  case Op::Or:
  case Op::FShl:
    return operandIsOneOf(0, moves) && operandIsOneOf(1, moves);
  case Op::BSwap:
  case Op::BitReverse:
    return operandIsOneOf(0, moves);
  case Op::Trunc:
  case Op::And:
  case Op::Shl:
  case Op::LShr:
    return operandIsOneOf(0, {Op::BSwap, Op::BitReverse});
  default:
    return false;
  }
}

} // namespace

ValueId simplifyBitMoves(Rewriter &rewriter, ValueId id) {
  const Function &function = rewriter.function;
  const Type type = function.type(id);
  if (!analysis::isTracked(type) || !isWorthTracing(function, id))
    return None;
  const Moves moves = Tracer(function).trace(id);
  if (moves.source == id)
    return None;
  const std::optional<Plan> plan = findPlan(moves, function.type(moves.source).bits, type.bits);
  if (!plan || plan->cost >= rewriter.countFreed(moves.source))
    return None;
  return carryOut(rewriter, *plan, moves.source, type);
}

} // namespace lathe::opt
