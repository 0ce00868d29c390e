// Operations on integers and floats. Where one can give poison, its operands are fitted first or a
// select drops the result.
#include "body.h"

namespace lathe::random {
namespace {

/// The second operand is often a constant, as in real code.
std::pair<Value, Value> operands(Body &body, Type type, unsigned depth) {
  Value left = expression(body, type, depth);
  return {left, body.choices.percent(body.isFocused() ? 45 : 30) ? someConstant(body, type)
                                                                 : expression(body, type, depth)};
}

Value plain(Body &body, Type type, unsigned depth) {
  const auto [left, right] = operands(body, type, depth);
  return body.binary(body.choices.among({"add", "add", "sub", "mul", "and", "or", "xor"}), left,
                     right);
}

Value shift(Body &body, Type type, unsigned depth) {
  const Value value = expression(body, type, depth);
  const char *operation = body.choices.among({"shl", "lshr", "ashr"});
  if (body.choices.percent(50))
    return body.withConstant(operation, value, body.choices.below(type.bits));
  const Value amount = expression(body, type, depth);
  if (body.choices.percent(25))
    return body.select(body.compare("icmp ule", amount, integer(type, type.bits - 1)),
                       body.binary(operation, value, amount), value);
  const Value masked = body.withConstant("and", amount, llvm::bit_floor(type.bits) - 1);
  if (body.choices.percent(10))
    return body.intrinsic(type, body.choices.among({"ushl.sat", "sshl.sat"}), {value, masked});
  return body.binary(operation, value, masked);
}

/// Operands with few significant bits allow flags, and narrower instructions.
Value narrow(Body &body, Type type, unsigned depth) {
  const unsigned kept =
      std::min(body.choices.among({4U, 8U, 15U, 16U, 23U, 24U, 25U, 32U}), type.bits - 2);
  const bool isSigned = body.choices.percent(40);
  const auto operand = [&] {
    const Value whole = expression(body, type, depth);
    return body.withConstant(isSigned ? "ashr" : "lshr", whole, type.bits - kept);
  };
  const Value left = operand();
  const Value right = operand();
  if (body.choices.percent(50))
    return body.binary(isSigned ? "add nsw" : "add nuw nsw", left, right);
  return body.binary(2 * kept < type.bits ? "mul nsw" : "mul", left, right);
}

Value division(Body &body, Type type, unsigned depth) {
  const auto [dividend, candidate] = operands(body, type, depth);
  const bool isSigned = type.bits > 2 && body.choices.percent(50);
  // 0 is no divisor, and a signed -1 can overflow.
  const Value shifted = isSigned ? body.withConstant("add", candidate, 1) : candidate;
  const Value isSafe = body.compare("icmp ugt", shifted, integer(type, isSigned ? 1 : 0));
  const Value divisor = body.select(isSafe, candidate, integer(type, 3));
  return body.binary(fill("$$", {isSigned ? "s" : "u", body.choices.among({"div", "rem"})}),
                     dividend, divisor);
}

Value bitCount(Body &body, Type type, unsigned depth) {
  const Value value = expression(body, type, depth);
  if (body.choices.percent(50))
    return body.intrinsic(type, body.choices.among({"ctlz", "cttz", "abs"}), {value, "i1 false"});
  const char *swap = type.bits % 16 == 0 ? "bswap" : "ctpop";
  return body.intrinsic(type, body.choices.among({"ctpop", "bitreverse", swap}), {value});
}

Value clamped(Body &body, Type type, unsigned depth) {
  const auto [left, right] = operands(body, type, depth);
  if (type.bits > 1 && body.choices.percent(10))
    return body.intrinsic(type, body.choices.among({"ucmp", "scmp"}), {left, right});
  return body.intrinsic(type,
                        body.choices.among({"umin", "umax", "smin", "smax", "uadd.sat", "sadd.sat",
                                            "usub.sat", "ssub.sat"}),
                        {left, right});
}

Value funnelShift(Body &body, Type type, unsigned depth) {
  const auto [high, amount] = operands(body, type, depth);
  const Value low = body.choices.percent(40) ? high : expression(body, type, depth);
  return body.intrinsic(type, body.choices.among({"fshl", "fshr"}), {high, low, amount});
}

Value withOverflow(Body &body, Type type, unsigned depth) {
  const auto [left, right] = operands(body, type, depth);
  const std::string both = fill("{$, $}", {type, type.asCondition()});
  const std::string result = body.named(
      "call $ @llvm.$.with.overflow($, $)",
      {both, body.choices.among({"uadd", "sadd", "usub", "ssub", "umul", "smul"}), left, right});
  const Value value = body.make(type, "extractvalue $ $, 0", {both, result});
  const Value overflows = body.make(type.asCondition(), "extractvalue $ $, 1", {both, result});
  return body.binary("add", value, body.cast("zext", overflows, type));
}

Value promised(Body &body, Type type, unsigned depth) {
  const auto [left, right] = operands(body, type, depth);
  return guardedOperation(body, left, right);
}

Value gpuInstruction(Body &body, Type type, unsigned depth) {
  const auto [left, right] = operands(body, type, depth);
  // The GPUs that lack the wave operations lack amdgcn.perm too.
  switch (body.choices.below(body.has(Feature::WaveOperations) ? 4 : 3)) {
  case 0:
    return body.intrinsic(type, body.choices.among({"amdgcn.mul.u24", "amdgcn.mul.i24"}),
                          {left, right});
  case 1:
    return body.intrinsic(type, body.choices.among({"amdgcn.ubfe", "amdgcn.sbfe"}),
                          {left, smallNumber(body, 15), integer(I32, body.choices.below(17))});
  case 2:
    return body.intrinsic(type, "amdgcn.alignbyte", {left, right, smallNumber(body, 3)});
  default:
    return body.intrinsic(type, "amdgcn.perm",
                          {left, right, integer(I32, body.choices.bits() & 0x0f070f07)});
  }
}

/// On small whole numbers every order and fusion is exact, so fast-math flags change only the sign
/// of a zero, which the last addition clears.
Value fastMath(Body &body, Type type, unsigned depth) {
  const Type source = type == Float && body.has(Feature::Half) ? Half : type;
  const auto number = [&] {
    const Value bits =
        body.withConstant("ashr", expression(body, I8.withLanes(type.lanes), depth), 5);
    const Value exact = body.cast("sitofp", bits, body.choices.among({source, type}));
    const Value wide = body.cast("fpext", exact, type);
    return body.choices.percent(25) ? body.make(type, "fneg $", {wide}) : wide;
  };
  const char *flags = body.choices.among({"fast", "contract", "reassoc nsz", "nnan ninf"});
  Value result = number();
  for (unsigned step = 0; step < 2; ++step) {
    const Value other = body.choices.percent(30)
                            ? splat(type, body.choices.among({"2.0", "-1.0", "0.0", "3.0"}))
                            : number();
    if (body.choices.percent(25))
      result = body.intrinsic(type, "fmuladd", {result, other, number()});
    else if (body.choices.percent(20))
      result = body.select(body.compare(fill("fcmp $ olt", {flags}), result, other), result, other);
    else
      result = body.binary(fill("$ $", {body.choices.among({"fadd", "fsub", "fmul"}), flags}),
                           result, other);
  }
  return body.binary("fadd", result, splat(type, "0.0"));
}

} // namespace

Value integerOperation(Body &body, Type type, unsigned depth) {
  auto *write = choose<Value(Body &, Type, unsigned)>(
      body.choices, {{16, plain},
                     {6, shift},
                     {onlyIf(type.bits > 4, 3), narrow},
                     {onlyIf(body.has(Feature::Division) && type.bytes() <= 16, 2), division},
                     {2, bitCount},
                     {3, clamped},
                     {1, funnelShift},
                     {1, withOverflow},
                     {onlyIf(body.has(Feature::Promises) && type.bits > 4, 5), promised},
                     {onlyIf(body.has(Feature::GcnIntrinsics) && type == I32, 2), gpuInstruction}});
  return write(body, type, depth);
}

Value floatOperation(Body &body, Type type, unsigned depth) {
  if (body.choices.percent(15))
    return fastMath(body, type, depth);
  Value left = expression(body, type, depth);
  const auto another = [&] { return expression(body, type, depth); };
  switch (body.choices.below(12)) {
  case 0:
    return body.make(type, "fneg $", {left});
  case 1:
    return body.intrinsic(type, "fabs", {left});
  case 2:
    return body.intrinsic(
        type, body.choices.among({"floor", "ceil", "trunc", "rint", "round", "canonicalize"}),
        {left});
  case 3:
    return body.intrinsic(type, "fma", {left, another(), another()});
  case 4:
    if (body.choices.percent(50))
      return body.intrinsic(type, "copysign", {left, settleNaN(body, another())});
    return body.intrinsic(type, "ldexp", {left, expression(body, I32.withLanes(type.lanes), 0)});
  case 5:
    // These two may treat a signaling NaN in either of two ways.
    if (const char *name = body.choices.among({"minnum", "maxnum"}); body.choices.percent(50))
      return body.intrinsic(type, name, {settleNaN(body, left), settleNaN(body, another())});
    return body.intrinsic(type,
                          body.choices.among({"minimum", "maximum", "minimumnum", "maximumnum"}),
                          {left, another()});
  case 6:
    if (!body.has(Feature::Division))
      return left;
    return body.choices.percent(30) ? body.intrinsic(type, "sqrt", {left})
                                    : body.binary("fdiv", left, another());
  default:
    const Value right = another();
    return body.binary(body.choices.among({"fadd", "fsub", "fmul"}), left, right);
  }
}

Value comparison(Body &body, Type operandType, unsigned depth) {
  const auto [left, right] = operands(body, operandType, depth);
  if (operandType.isInteger())
    return body.compare(fill("icmp $", {body.choices.among({"eq", "ne", "ult", "ule", "ugt", "uge",
                                                            "slt", "sle", "sgt", "sge"})}),
                        left, right);
  if (body.choices.percent(15)) {
    // Both kinds of NaN, or neither.
    const unsigned classes = body.choices.below(512);
    return body.intrinsic(operandType.asCondition(), "is.fpclass",
                          {left, integer(I32, classes << 1 | (classes & 1))});
  }
  return body.compare(
      fill("fcmp $", {body.choices.among({"oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq",
                                          "une", "ult", "ule", "ugt", "uge", "uno"})}),
      left, right);
}

} // namespace lathe::random
