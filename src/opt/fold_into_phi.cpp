// Moves an operation on a phi of constants into the constants.
//
//   %p = phi [1, a], [2, b];  %r = add %p, 10      =>      %r = phi [11, a], [12, b]
#include "opt/by_facts.h"
#include "opt/edges.h"
#include "semantics/fold.h"

namespace lathe::opt {

using namespace ir;

ValueId foldIntoPhi(Rewriter &rewriter, ValueId id) {
  Function &function = rewriter.function;
  const Value value = function[id];
  if (value.operandCount == 0 || function.op(function.operand(id, 0)) != Op::Phi)
    return None;
  const ValueId phi = function.operand(id, 0);
  if (!function.hasOneUse(phi))
    return None;
  auto operands = function.operands(id);
  Values results;
  for (unsigned index = 0; index < function.operandCount(phi); ++index) {
    operands[0] = function.operand(phi, index);
    results.push_back(semantics::foldConstants(function, value.op, value.type, operands,
                                               value.detail, value.flags));
    if (results.back() == None)
      return None;
  }
  const ValueId folded = function.create(Op::Phi, value.type, results);
  function[folded].origin = value.origin;
  function.insert(folded, function[phi].block, phi);
  return folded;
}

} // namespace lathe::opt
