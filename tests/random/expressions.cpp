// Expressions of any type: their leaves, conversions and moves between lanes.
#include "body.h"

#include <llvm/ADT/StringExtras.h>

namespace lathe::random {
namespace {

/// Prefers one of the type `wanted`.
Value readVariable(Body &body, Type wanted) {
  Variable found = body.readOnly.front();
  const std::vector<Variable> &pool =
      body.choices.percent(20) || body.variables.empty() ? body.readOnly : body.variables;
  for (unsigned attempt = 0; attempt < 6; ++attempt) {
    const Variable candidate = body.choices.among(pool);
    if (body.wantsUniform && !candidate.isUniform)
      continue;
    found = candidate;
    if (found.type == wanted)
      break;
  }
  return body.read(found);
}

Value leaf(Body &body, Type type) {
  if (body.choices.percent(20))
    return someConstant(body, type);
  if (body.isFocused())
    return convert(body, body.read(body.choices.among(body.focus.variables)), type);
  return convert(body, readVariable(body, type), type);
}

Value shuffle(Body &body, const Value &left, const Value &right, unsigned lanes) {
  std::vector<std::string> mask(lanes);
  for (std::string &lane : mask)
    lane = fill("i32 $", {body.choices.below(2 * size_t{left.type.lanes})});
  return body.make(left.type.withLanes(lanes), "shufflevector $, $, $ <$>",
                   {left, right, I32.withLanes(lanes), llvm::join(mask, ", ")});
}

Value laneIndex(Body &body, unsigned lanes) {
  if (body.choices.percent(70))
    return integer(I32, body.choices.below(lanes));
  return smallNumber(body, llvm::bit_floor(lanes) - 1);
}

Value changeLanes(Body &body, const Value &value, unsigned lanes) {
  const Type scalar = value.type.scalar();
  if (value.type.lanes == lanes)
    return value;
  if (!value.type.isVector())
    return body.make(
        scalar.withLanes(lanes), "insertelement $, $, $",
        {constant(body.choices, scalar.withLanes(lanes)), value, laneIndex(body, lanes)});
  if (lanes > 1)
    return shuffle(body, value, value, lanes);
  if (scalar.isInteger() && body.choices.percent(25))
    return body.intrinsic(
        scalar,
        fill("vector.reduce.$", {body.choices.among({"add", "xor", "or", "and", "umin", "smax"})}),
        {value});
  return body.make(scalar, "extractelement $, $", {value, laneIndex(body, value.type.lanes)});
}

Value resizeInteger(Body &body, const Value &value, Type to) {
  const char *extension = body.choices.among({"zext", "sext"});
  return body.cast(to.bits < value.type.bits ? "trunc" : extension, value, to);
}

Value resizeFloat(Body &body, const Value &value, Type to) {
  if (value.type.bits == to.bits)
    return body.cast("fptrunc", body.cast("fpext", value, Float.withLanes(to.lanes)), to);
  return body.cast(to.bits < value.type.bits ? "fptrunc" : "fpext", value, to);
}

Value floatToInteger(Body &body, const Value &value, Type to) {
  const bool isSigned = body.choices.percent(50);
  if (to.bits < 8 || body.choices.percent(60))
    return body.intrinsic(to, isSigned ? "fptosi.sat" : "fptoui.sat", {value});
  const Value magnitude = body.intrinsic(value.type, "fabs", {value});
  const Value fits = body.compare("fcmp olt", magnitude, splat(value.type, "100.0"));
  const Value exact = body.cast(isSigned ? "fptosi" : "fptoui", isSigned ? value : magnitude, to);
  return body.select(fits, exact, constant(body.choices, to));
}

/// Goes through one integer that has all the bits.
Value reinterpret(Body &body, const Value &value, Type to) {
  const auto whole = [](Type type) { return Type::integer(type.bits * type.lanes); };
  const Value settled = settleNaN(body, value);
  if (whole(value.type) == whole(to))
    return body.cast("bitcast", settled, to);
  const Value bits = body.cast("bitcast", settled, whole(value.type));
  return body.cast("bitcast", resizeInteger(body, bits, whole(to)), to);
}

Value arithmetic(Body &body, Type type, unsigned depth) {
  return type.isInteger() ? integerOperation(body, type, depth) : floatOperation(body, type, depth);
}

Value converted(Body &body, Type type, unsigned depth) {
  return convert(body, expression(body, body.anyType(), depth), type);
}

Value compared(Body &body, Type type, unsigned depth) {
  return convert(body, comparison(body, body.anyType().withLanes(type.lanes), depth), type);
}

Value selected(Body &body, Type type, unsigned depth) {
  const Type chooser = body.choices.percent(50) ? I1 : type.asCondition();
  return body.make(type, "select $, $, $",
                   {expression(body, chooser, depth), expression(body, type, depth),
                    expression(body, type, depth)});
}

Value rearranged(Body &body, Type type, unsigned depth) {
  const Value vector = expression(body, type, depth);
  if (body.choices.percent(50))
    return shuffle(body, vector, expression(body, type, depth), type.lanes);
  return body.make(type, "insertelement $, $, $",
                   {vector, expression(body, type.scalar(), depth), laneIndex(body, type.lanes)});
}

Value frozen(Body &body, Type type, unsigned depth) {
  return body.make(type, "freeze $", {expression(body, type, depth)});
}

Value loaded(Body &body, Type type, unsigned /*depth*/) {
  if (body.wantsUniform || body.choices.percent(25))
    return readInput(body, type);
  if (!body.records.empty() && body.choices.percent(40))
    return convert(body, readRecord(body), type);
  return readMemory(body, type);
}

} // namespace

Value someConstant(Body &body, Type type) {
  return type.isInteger() && body.isFocused() ? focusedConstant(body, type)
                                              : constant(body.choices, type);
}

Value settleNaN(Body &body, const Value &value) {
  if (value.type.isInteger())
    return value;
  return body.select(body.compare("fcmp uno", value, value),
                     splat(value.type, "0x7FF8000000000000"), value);
}

Value convert(Body &body, const Value &value, Type to) {
  if (value.type == to)
    return value;
  const unsigned widest = body.has(Feature::WideIntegers) ? 32 : 8;
  const bool hasOddBits = !llvm::isPowerOf2_32(value.type.bits * value.type.lanes) ||
                          !llvm::isPowerOf2_32(to.bits * to.lanes);
  if (std::max(value.type.bytes(), to.bytes()) <= widest &&
      (!hasOddBits || body.has(Feature::OddIntegers)) && body.choices.percent(25))
    return reinterpret(body, value, to);

  Value from = changeLanes(body, value, to.lanes);
  if (from.type == to)
    return from;
  if (!from.type.isInteger())
    return to.isInteger() ? floatToInteger(body, from, to) : resizeFloat(body, from, to);
  if (to.isInteger())
    return resizeInteger(body, from, to);
  return body.cast(body.choices.among({"uitofp", "sitofp"}), from, to);
}

Value expression(Body &body, Type type, unsigned depth) {
  Value result = splat(type, type.isInteger() ? "1" : "1.0");
  const auto writeOperation = [&] {
    auto *write = choose<Value(Body &, Type, unsigned)>(body.choices,
                                                        {{20, arithmetic},
                                                         {3, converted},
                                                         {type.bits == 1 ? 30U : 1U, compared},
                                                         {body.isFocused() ? 10U : 3U, selected},
                                                         {onlyIf(type.isVector(), 5), rearranged},
                                                         {1, frozen},
                                                         {4, loaded}});
    result = write(body, type, depth - 1);
  };
  const bool isOperation = depth > 0 && body.choices.percent(80);
  const bool isWritten = body.choices.part([&] {
    if (isOperation)
      writeOperation();
  });
  body.choices.part([&] {
    if (!isOperation || !isWritten)
      result = leaf(body, type);
  });
  return result;
}

Value smallNumber(Body &body, unsigned mask) {
  Value number = integer(I32, 1);
  body.choices.part([&] {
    if (body.choices.percent(30)) {
      number = convert(body, readVariable(body, I32), I32);
      return;
    }
    for (unsigned term = body.choices.between(1, 2); term > 0; --term) {
      const Variable variable = body.choices.among(body.readOnly);
      if (variable.type == I32 && (variable.isUniform || !body.wantsUniform))
        number = body.binary("add", number, body.read(variable));
    }
    if (body.choices.percent(50))
      number = body.withConstant("lshr", number, body.choices.between(1, 5));
  });
  return body.withConstant("and", number, mask);
}

Value condition(Body &body) {
  if (body.choices.percent(40) || body.isFocused())
    return expression(body, I1, 2);
  const Value number = smallNumber(body, body.choices.among({1, 3, 7}));
  const char *test = body.choices.among({"icmp eq", "icmp ne", "icmp ugt"});
  return body.compare(test, number, integer(I32, body.choices.below(2)));
}

} // namespace lathe::random
