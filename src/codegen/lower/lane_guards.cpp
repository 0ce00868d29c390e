// Removes the freezes that keep a narrow lane's poison from its neighbours in a word, where the
// lane has none to spread.
//
// From here on memory, arguments and results of calls are only bits. Poison does harm only where an
// analysis trusts the promise that was broken: a count of zeros that is "at most 16" is joined
// without a mask, though its register holds -1. So a freeze stays if the lane is computed from an
// integer operation that makes a promise. No analysis follows one through a comparison or float
// arithmetic.
#include "analysis/poison.h"
#include "codegen/lower/repack.h"
#include "semantics/operation.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace lathe::codegen {
namespace {

using namespace ir;

bool passesPromiseOn(const Function &function, ValueId id) {
  const Op op = function.op(id);
  if (op == Op::Freeze || op == Op::ICmp || op == Op::FCmp)
    return false;
  if (has(op, property::Lanewise))
    return !function.type(id).isFloat() || semantics::keepsFloatBits(op);
  return llvm::is_contained({Op::Phi, Op::Bitcast, Op::BuildVector, Op::ExtractElement}, op);
}

bool makesPromise(const Function &function, ValueId id) {
  const Value &value = function[id];
  if (value.hasFlags(flag::Annotated)) {
    const Annotation stated = function.annotations.lookup(id);
    if (stated.low != stated.high && !stated.isDefined)
      return true;
  }
  if (value.type.isFloat() || !passesPromiseOn(function, id))
    return false;
  // What is known of the other operands is taken to hold for poison too.
  const auto isPoison = [&](ValueId operand) { return function.op(operand) == Op::Poison; };
  return llvm::any_of(function.operands(id), isPoison) ||
         (has(value.op, property::Lanewise) && !analysis::makesNoPoison(function, id));
}

/// By value.
std::vector<bool> findPromised(const Function &function) {
  std::vector<bool> isPromised(function.valueCount());
  std::vector<ValueId> pending;
  const auto mark = [&](ValueId id) {
    isPromised[id] = true;
    pending.push_back(id);
  };
  for (ValueId id = 0; id < function.valueCount(); ++id)
    if (function.isInstruction(id) || function.op(id) == Op::Argument)
      if (makesPromise(function, id))
        mark(id);
  while (!pending.empty()) {
    const ValueId id = pending.back();
    pending.pop_back();
    for (const UseId use : function.uses(id))
      if (const ValueId user = function.user(use);
          !isPromised[user] && passesPromiseOn(function, user))
        mark(user);
  }
  return isPromised;
}

} // namespace

void removeNeedlessGuards(Function &function, llvm::ArrayRef<ValueId> guards) {
  if (guards.empty())
    return;
  const std::vector<bool> isPromised = findPromised(function);
  const auto isNeedless = [&](ValueId guard) { return !isPromised[function.operand(guard, 0)]; };
  for (const ValueId guard : llvm::filter_to_vector(guards, isNeedless))
    function.replaceAndErase(guard, function.operand(guard, 0));
}

} // namespace lathe::codegen
