// Replaces the operations that the target lacks with sequences of those that it has.
//
//   %r = and i64 %x, 255      =>      %r = zext (and (low %x), 255)
//
// No expand rule brings back what another removed, so they end by themselves. The cheap combine
// rules tidy up between them, for as long as the rewriter has fuel.
#include "opt/combine/steps.h"
#include "opt/pass_context.h"
#include "opt/rewrite.h"

namespace lathe::opt {
namespace {

using namespace ir;

/// Expansions read an operand several times, and undef could differ between the readings.
void replaceUndefOperands(Function &function, ValueId id) {
  for (unsigned index = 0; index < function.operandCount(id); ++index) {
    const ValueId operand = function.operand(id, index);
    if (function.op(operand) == Op::Undef)
      function.setOperand(id, index, function.constant(function.type(operand), 0));
  }
}

ValueId expandOne(Rewriter &rewriter, ValueId id, RuleSet lastResort) {
  Function &function = rewriter.function;
  const Op op = function.op(id);
  if (op == Op::ExtractElement)
    return simplifyLaneMoves(rewriter, id);
  if (function.type(id).isVector() || !(has(op, property::Lanewise) || op == Op::Bitcast))
    return None;
  replaceUndefOperands(function, id);
  ValueId result = rewriter.foldOrCanonicalize(id);
  if (result == None && rewriter.hasFuel())
    result = simplifyByRule(rewriter, id);
  if (result == None)
    result = expandByRule(rewriter, id);
  return result == None && lastResort != nullptr ? lastResort(rewriter, id) : result;
}

} // namespace

void expand(Function &function, const PassContext &context, RuleSet lastResort) {
  Rewriter rewriter(function, context);
  std::vector<ValueId> remainders;
  rewriter.run([&](ValueId id) {
    if (function.op(id) == Op::FRem)
      remainders.push_back(id);
    return expandOne(rewriter, id, lastResort);
  });
  // From the last, so that splitting a block moves no instruction twice.
  for (const ValueId id : llvm::reverse(remainders))
    if (function.isInstruction(id))
      expandFloatRemainder(function, id);
  // The loops round doubles, which not every GPU can.
  if (!remainders.empty() && context.target != nullptr &&
      !context.target->has(isa::Feature::DoubleRounding))
    expand(function, context, lastResort);
}

} // namespace lathe::opt
