// Operations with flags that make them poison for some operands. A select or a branch keeps that
// poison away, so a pass that keeps a flag too long, or trusts it too far, gives a wrong value.
#include "body.h"

namespace lathe::random {
namespace {

/// An operation, and when it is not poison.
struct Promise {
  std::function<Value()> write;
  Value holds;
};

Promise noWrap(Body &body, const Value &left, const Value &right) {
  const char *operation = body.choices.among({"add", "add", "sub", "mul"});
  const char *sign = body.choices.among({"s", "u"});
  const Type condition = left.type.asCondition();
  const std::string both = fill("{$, $}", {left.type, condition});
  const std::string checked =
      body.named("call $ @llvm.$$.with.overflow($, $)", {both, sign, operation, left, right});
  const Value wraps = body.make(condition, "extractvalue $ $, 1", {both, checked});
  return {[=, &body] { return body.binary(fill("$ n$w", {operation, sign}), left, right); },
          body.withConstant("xor", wraps, -1)};
}

Promise losesNoBit(Body &body, const Value &left, const Value &right) {
  struct Shift {
    const char *operation;
    const char *flag;
    const char *back;
  };
  const auto shift = body.choices.among<Shift>({{"shl", "nuw", "lshr"},
                                                {"shl", "nsw", "ashr"},
                                                {"lshr", "exact", "shl"},
                                                {"ashr", "exact", "shl"}});
  const Value amount = body.withConstant("and", right, body.choices.among({1, 3}));
  const Value back = body.binary(shift.back, body.binary(shift.operation, left, amount), amount);
  return {
      [=, &body] { return body.binary(fill("$ $", {shift.operation, shift.flag}), left, amount); },
      body.compare("icmp eq", back, left)};
}

Promise disjoint(Body &body, const Value &left, const Value &right) {
  return {[=, &body] { return body.binary("or disjoint", left, right); },
          body.compare("icmp eq", body.binary("and", left, right), integer(left.type, 0))};
}

Promise notZero(Body &body, const Value &left, const Value & /*right*/) {
  const char *name = body.choices.among({"ctlz", "cttz"});
  const Value bits = body.choices.percent(50) ? left : body.withConstant("and", left, 12);
  return {[=, &body] { return body.intrinsic(bits.type, name, {bits, "i1 true"}); },
          body.compare("icmp ne", bits, integer(bits.type, 0))};
}

Promise fitsNarrower(Body &body, const Value &left, const Value & /*right*/) {
  const Type narrow = Type::integer(left.type.bits / 2).withLanes(left.type.lanes);
  const bool isSigned = body.choices.percent(50);
  const char *extension = body.choices.among({"zext", "sext"});
  const Value back =
      body.cast(isSigned ? "sext" : "zext", body.cast("trunc", left, narrow), left.type);
  return {[=, &body] {
            const Value cut = body.cast(isSigned ? "trunc nsw" : "trunc nuw", left, narrow);
            return body.cast(extension, cut, left.type);
          },
          body.compare("icmp eq", back, left)};
}

Promise sameSign(Body &body, const Value &left, const Value &right) {
  const char *test = body.choices.among({"ult", "uge", "slt", "sgt", "eq"});
  return {[=, &body] {
            const Value result = body.compare(fill("icmp samesign $", {test}), left, right);
            return body.cast("zext", result, left.type);
          },
          body.compare("icmp sge", body.binary("xor", left, right), integer(left.type, 0))};
}

Promise shiftsWithinWidth(Body &body, const Value &left, const Value &right) {
  const char *operation = body.choices.among({"shl", "lshr", "ashr"});
  const Value amount = body.withConstant("and", right, 2 * llvm::bit_ceil(left.type.bits) - 1);
  return {[=, &body] { return body.binary(operation, left, amount); },
          body.compare("icmp ult", amount, integer(left.type, left.type.bits))};
}

Promise anyPromise(Body &body, const Value &left, const Value &right) {
  const bool hasHalves = llvm::is_contained({16U, 32U, 64U}, left.type.bits);
  return choose<Promise(Body &, const Value &, const Value &)>(
      body.choices, {{6, noWrap},
                     {3, losesNoBit},
                     {1, disjoint},
                     {3, notZero},
                     {onlyIf(hasHalves, 2), fitsNarrower},
                     {onlyIf(left.type.bits >= 8, 2), shiftsWithinWidth},
                     {1, sameSign}})(body, left, right);
}

} // namespace

Partial unguardedOperation(Body &body, const Value &left, const Value &right) {
  const Promise promise = anyPromise(body, left, right);
  return {promise.write(), promise.holds};
}

Value guardedOperation(Body &body, const Value &left, const Value &right) {
  const Promise promise = anyPromise(body, left, right);
  if (left.type.isVector() || body.choices.percent(50))
    return body.select(promise.holds, promise.write(), right);

  const Variable result = body.define(right);
  const std::string then = body.newLabel();
  const std::string end = body.newLabel();
  body.branch(promise.holds, then, end);
  body.startBlock(then);
  body.store(promise.write(), result.slot);
  body.jump(end);
  body.startBlock(end);
  return body.read(result);
}

} // namespace lathe::random
