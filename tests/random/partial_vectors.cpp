// Vectors of which some lanes are poison or undef. Those must spoil no other lane, though they
// share its register or its word of memory.
#include "body.h"

#include <llvm/ADT/StringExtras.h>

namespace lathe::random {
namespace {

Value laneOf(Body &body, const Value &vector, unsigned index) {
  return body.make(vector.type.scalar(), "extractelement $, i32 $", {vector, index});
}

Value withLane(Body &body, const Value &vector, const Value &lane, unsigned index) {
  return body.make(vector.type, "insertelement $, $, i32 $", {vector, lane, index});
}

Value nothing(Body &body, Type type) {
  return {type, body.choices.among({"poison", "poison", "undef"})};
}

void sometimes(Body &body, llvm::function_ref<void()> write) {
  const Value isTaken = condition(body);
  const std::string then = body.newLabel();
  const std::string end = body.newLabel();
  body.branch(isTaken, then, end);
  body.startBlock(then);
  write();
  body.jump(end);
  body.startBlock(end);
}

Partial shuffled(Body &body, const Value &whole) {
  const Type type = whole.type;
  std::vector<std::string> mask(type.lanes);
  for (std::string &pick : mask)
    pick = body.choices.percent(20) ? "i32 poison"
                                    : fill("i32 $", {body.choices.below(type.lanes + 1)});
  const Value picks{I32.withLanes(type.lanes), "<" + llvm::join(mask, ", ") + ">"};
  const Type flags = type.asCondition();
  const Value isSet =
      body.make(flags, "shufflevector $, $, $", {integer(flags, -1), integer(flags, 0), picks});
  for (std::string &pick : mask)
    pick = pick == "i32 poison" ? "i1 false" : "i1 true";
  const Value isPicked{flags, "<" + llvm::join(mask, ", ") + ">"};
  return {body.make(type, "shufflevector $, $, $", {whole, nothing(body, type), picks}),
          body.select(isPicked, isSet, integer(flags, 0))};
}

Partial withPartialConstant(Body &body, const Value &whole) {
  const Type type = whole.type;
  std::vector<std::string> lanes;
  std::vector<std::string> flags;
  for (unsigned index = 0; index < type.lanes; ++index) {
    const bool isSet = body.choices.percent(65);
    lanes.push_back(
        fill("$", {isSet ? constant(body.choices, type.scalar()) : nothing(body, type.scalar())}));
    flags.push_back(fill("$", {integer(I1, isSet ? -1 : 0)}));
  }
  const Value known{type, "<" + llvm::join(lanes, ", ") + ">"};
  return {body.binary(type.isInteger() ? "add" : "fadd", whole, known),
          {type.asCondition(), "<" + llvm::join(flags, ", ") + ">"}};
}

/// Each lane is a variable that is set on one path.
Partial setInBranches(Body &body, const Value &whole) {
  Partial result{nothing(body, whole.type), integer(whole.type.asCondition(), 0)};
  for (unsigned index = 0; index < whole.type.lanes; ++index) {
    const Variable lane = body.define(nothing(body, whole.type.scalar()));
    const Variable isSet = body.define(integer(I1, 0));
    sometimes(body, [&] {
      const Value value = laneOf(body, whole, index);
      body.store(value.type.isInteger() ? body.withConstant("and", value, 15) : value, lane.slot);
      body.store(integer(I1, -1), isSet.slot);
    });
    result = {withLane(body, result.value, body.read(lane), index),
              withLane(body, result.isDefined, body.read(isSet), index)};
  }
  return result;
}

Partial withBrokenPromise(Body &body, const Value &whole) {
  const Value other = readInput(body, whole.type);
  if (whole.type.isInteger())
    return unguardedOperation(body, whole, other);
  const Value product = body.binary("fmul", whole, other);
  return {body.binary("fmul nnan", whole, other), body.compare("fcmp ord", product, product)};
}

Value converted(Body &body, const Value &vector) {
  const Type wide = (vector.type.isInteger() ? I32 : Float).withLanes(vector.type.lanes);
  if (!vector.type.isInteger())
    return body.cast("fptrunc", body.cast("fpext", vector, wide), vector.type);
  const Value extended = body.cast(body.choices.among({"zext", "sext"}), vector, wide);
  return body.cast("trunc", body.withConstant("lshr", extended, 3), vector.type);
}

Value computed(Body &body, const Value &vector) {
  const Value other = readInput(body, vector.type);
  if (!vector.type.isInteger())
    return body.binary(body.choices.among({"fadd", "fmul"}), vector, other);
  if (body.choices.percent(25))
    return body.cast("zext", body.compare("icmp ult", vector, other), vector.type);
  return body.binary(body.choices.among({"add", "and", "or", "xor", "mul"}), vector, other);
}

Value throughMemory(Body &body, const Value &vector) {
  Value slot = body.allocate(vector.type);
  const Type lane = vector.type.scalar();
  const auto place = [&](unsigned index) {
    const unsigned offset = index * lane.bytes();
    return fill("$, align $",
                {body.offset(slot, integer(I32, offset)), llvm::MinAlign(16, offset)});
  };
  if (body.choices.percent(50))
    body.line("store $$, $", {body.choices.among({"volatile ", ""}), vector, place(0)});
  else
    for (unsigned index = 0; index < vector.type.lanes; ++index)
      body.line("store $, $", {laneOf(body, vector, index), place(index)});

  if (body.choices.percent(40)) {
    const Value copy = body.allocate(vector.type);
    copyMemory(body, copy, std::exchange(slot, copy), vector.type.bytes());
  }
  if (body.choices.percent(60))
    return body.make(vector.type, "load $$, $",
                     {body.choices.among({"volatile ", ""}), vector.type, place(0)});
  Value result = nothing(body, vector.type);
  for (unsigned index = 0; index < vector.type.lanes; ++index)
    result = withLane(body, result, body.make(lane, "load $, $", {lane, place(index)}), index);
  return result;
}

Value throughBranch(Body &body, const Value &vector) {
  const Variable variable = body.define(vector);
  sometimes(body, [&] { body.store(computed(body, vector), variable.slot); });
  return body.read(variable);
}

} // namespace

void usePartialVector(Body &body) {
  const Type lane = body.choices.among({I8, I16, body.has(Feature::Half) ? Half : I32});
  const Value whole = readInput(body, lane.withLanes(body.choices.between(2, 4)));
  Partial partial = choose<Partial(Body &, const Value &)>(
      body.choices,
      {{2, shuffled}, {2, withPartialConstant}, {1, setInBranches}, {3, withBrokenPromise}})(body,
                                                                                             whole);
  for (unsigned steps = body.choices.between(1, 3); steps > 0; --steps)
    partial.value = choose<Value(Body &, const Value &)>(
        body.choices, {{5, throughMemory}, {2, computed}, {1, converted}, {1, throughBranch}})(
        body, partial.value);
  observe(body, body.select(partial.isDefined, partial.value, whole));
}

} // namespace lathe::random
