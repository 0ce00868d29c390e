// Recognizes a byte swap, however its shifts and masks are arranged.
//
//   or (shl x, 24), (or (and (shl x, 8), 0xff0000), ...)    =>    bswap x
//
// It follows each byte of the result back to a byte of some value, or to zero.
#include "opt/rewriter.h"

namespace lathe::opt {
namespace {

using namespace ir;

/// These bound the work for one instruction.
constexpr unsigned MostBytes = 8;
constexpr unsigned MostSteps = 48;

struct Byte {
  /// None for a byte that is zero.
  ValueId source = None;
  unsigned index = 0;
};

using Bytes = llvm::SmallVector<Byte, MostBytes>;

bool hasWholeBytes(Type type) {
  return type.isInteger() && type.bits % 8 == 0 && type.bits <= 8 * MostBytes;
}

class ByteTracer {
public:
  explicit ByteTracer(const Function &function) : function(function) {}

  /// A value that does more than move bytes is its own source.
  Bytes trace(ValueId id) {
    if (++steps <= MostSteps)
      if (std::optional<Bytes> moved = traceMove(id))
        return *moved;
    Bytes own;
    for (unsigned index = 0; index < function.type(id).bits / 8; ++index)
      own.push_back({id, index});
    return own;
  }

private:
  std::optional<uint64_t> splat(ValueId id) const {
    const std::optional<llvm::APInt> bits = splatBits(function, id);
    return bits ? std::optional(bits->getZExtValue()) : std::nullopt;
  }

  std::optional<Bytes> traceMove(ValueId id) {
    const unsigned count = function.type(id).bits / 8;
    const auto operand = [&](unsigned index) { return function.operand(id, index); };
    switch (function.op(id)) {
    case Op::Or:
      return merge(operand(0), operand(1));
    case Op::And:
      return mask(operand(0), splat(operand(1)));
    case Op::Shl:
      return funnel(operand(0), None, splat(operand(1)), count);
    case Op::FShl:
      return funnel(operand(0), operand(1), splat(operand(2)), count);
    case Op::LShr:
      return funnel(None, operand(0), 8 * count - splat(operand(1)).value_or(0), count);
    case Op::BSwap:
      return llvm::to_vector<MostBytes>(llvm::reverse(trace(operand(0))));
    case Op::ZExt:
    case Op::Trunc: {
      if (!hasWholeBytes(function.type(operand(0))))
        return std::nullopt;
      Bytes bytes = trace(operand(0));
      bytes.resize(count);
      return bytes;
    }
    default:
      return std::nullopt;
    }
  }

  std::optional<Bytes> merge(ValueId left, ValueId right) {
    Bytes bytes = trace(left);
    for (auto [byte, other] : llvm::zip(bytes, trace(right))) {
      if (byte.source != None && other.source != None)
        return std::nullopt;
      if (byte.source == None)
        byte = other;
    }
    return bytes;
  }

  std::optional<Bytes> mask(ValueId value, std::optional<uint64_t> bits) {
    if (!bits || (*bits & 0x0101'0101'0101'0101) * 0xff != *bits)
      return std::nullopt;
    Bytes bytes = trace(value);
    for (auto [index, byte] : llvm::enumerate(bytes))
      if ((*bits >> 8 * index & 1) == 0)
        byte = {};
    return bytes;
  }

  /// The bytes of `fshl high, low, amount`, where None stands for zero.
  std::optional<Bytes> funnel(ValueId high, ValueId low, std::optional<uint64_t> amount,
                              unsigned count) {
    if (!amount || *amount % 8 != 0 || *amount >= 8 * count)
      return std::nullopt;
    Bytes both = low == None ? Bytes(count) : trace(low);
    llvm::append_range(both, high == None ? Bytes(count) : high == low ? Bytes(both) : trace(high));
    return Bytes(llvm::ArrayRef(both).slice(count - *amount / 8, count));
  }

  const Function &function;
  unsigned steps = 0;
};

/// Whether `id` may join bytes that were moved.
bool joinsMoves(const Function &function, ValueId id) {
  const Op op = function.op(id);
  if ((op != Op::Or && op != Op::FShl) || !hasWholeBytes(function.type(id)))
    return false;
  return llvm::all_of(llvm::ArrayRef<unsigned>{0, 1}, [&](unsigned index) {
    return llvm::is_contained({Op::Or, Op::And, Op::Shl, Op::LShr, Op::FShl, Op::ZExt},
                              function.op(function.operand(id, index)));
  });
}

} // namespace

ValueId recognizeByteSwap(Rewriter &rewriter, ValueId id) {
  Function &function = rewriter.function;
  if (!joinsMoves(function, id))
    return None;
  Bytes bytes = ByteTracer(function).trace(id);
  while (!bytes.empty() && bytes.back().source == None)
    bytes.pop_back();
  if (bytes.empty() || bytes.size() % 2 != 0)
    return None;
  const ValueId source = bytes.front().source;
  for (const auto [index, byte] : llvm::enumerate(llvm::reverse(bytes)))
    if (source == None || byte.source != source || byte.index != index)
      return None;

  const Type swapped = function.type(id).withScalar(Type::integer(8 * bytes.size()));
  const ValueId narrow = rewriter.make(Op::Trunc, swapped, 0, 0, source);
  return rewriter.make(Op::ZExt, function.type(id), 0, 0,
                       rewriter.make(Op::BSwap, swapped, 0, 0, narrow));
}

} // namespace lathe::opt
