// Lists of statements, assignments and calls.
#include "body.h"

#include <llvm/Support/SaveAndRestore.h>

namespace lathe::random {
namespace {

/// A uniform variable stays so only if the whole work-group assigns to it.
Variable anyTarget(Body &body, bool mayBeUniform) {
  for (unsigned attempt = 0; attempt < 4; ++attempt)
    if (Variable target = body.choices.among(body.variables); mayBeUniform || !target.isUniform)
      return target;
  return body.variables.front();
}

void mixInto(Body &body, const Variable &target, const Value &value) {
  const char *operation = target.type.isInteger() ? body.choices.among({"add", "xor", "sub"})
                                                  : body.choices.among({"fadd", "fsub"});
  body.store(body.binary(operation, body.read(target), value), target.slot);
}

void assign(Body &body) {
  const Variable target = anyTarget(body, body.company == Company::Group);
  const llvm::SaveAndRestore uniform(body.wantsUniform,
                                     target.isUniform || body.choices.percent(20));
  const Value value = expression(body, target.type, body.choices.below(4));
  if (body.choices.percent(50))
    mixInto(body, target, value);
  else
    body.store(value, target.slot);
}

/// In a loop, this makes phis that read each other.
void rotate(Body &body) {
  const Variable first = anyTarget(body, body.company == Company::Group);
  const Value saved = body.read(first);
  Variable last = first;
  for (unsigned attempt = 0; attempt < 8; ++attempt) {
    const Variable next = body.choices.among(body.variables);
    if (next.type != first.type || next.isUniform != first.isUniform)
      continue;
    body.store(body.read(next), last.slot);
    last = next;
  }
  body.store(saved, last.slot);
}

/// Makes the result depend on the path that a work-item took.
void leaveTrace(Body &body) {
  const Variable &trace = body.variables.front();
  const Value scaled = body.withConstant("mul", body.read(trace), 5);
  body.store(body.withConstant("add", scaled, body.choices.below(100)), trace.slot);
}

void call(Body &body) {
  Helper &helper = body.plan.helpers[body.choices.below(body.plan.helpers.size())];
  helper.isCalled = true;
  std::string arguments = Piece(body.inputs.front()).text;
  for (const Type type : helper.parameters) {
    const auto isWanted = [&](const Value &region) { return region.type == type; };
    if (type.kind != Type::Kind::Pointer)
      arguments += fill(", $", {expression(body, type, 1)});
    else if (type.bits == space::Flat)
      arguments +=
          fill(", $", {body.cast("addrspacecast", body.choices.among(body.regions), type)});
    else
      arguments += fill(", $", {*llvm::find_if(body.regions, isWanted)});
  }
  observe(body, body.make(helper.result, "call $ @$($)", {helper.result, helper.name, arguments}));
}

void simpleStatement(Body &body) {
  const bool hasWave = body.has(Feature::WaveOperations) && body.company != Company::Unknown;
  const bool hasBarrier = !body.exchanges.empty() && body.company == Company::Group;
  choose<void(Body &)>(body.choices,
                       {{20, assign},
                        {2, rotate},
                        {4, leaveTrace},
                        {onlyIf(!body.regions.empty(), 10), writeMemory},
                        {onlyIf(!body.records.empty(), 4), writeRecord},
                        {onlyIf(body.has(Feature::Private), 2), useArray},
                        {onlyIf(!body.counters.empty(), 4), atomic},
                        {onlyIf(hasWave, 4), waveOperation},
                        {onlyIf(hasBarrier, 4), exchangeInGroup},
                        {onlyIf(!body.plan.helpers.empty(), 2), call},
                        {onlyIf(!body.jumpTargets.empty(), 6), conditionalJump}})(body);
}

} // namespace

void observe(Body &body, const Value &value) {
  const Variable target = body.choices.keeps() ? anyTarget(body, false) : body.variables.front();
  mixInto(body, target, convert(body, value, target.type));
}

void statements(Body &body, unsigned size) {
  while (size > 0) {
    const bool nests = body.choices.percent(35);
    const unsigned share = nests ? body.choices.between(1, size) : 1;
    size -= share;
    body.choices.part([&] { nests ? controlFlow(body, share - 1) : simpleStatement(body); });
  }
}

} // namespace lathe::random
