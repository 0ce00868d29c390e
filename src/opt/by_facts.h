// The steps of the combiner that rest on value tracking. Each gives what replaces `id`, or None.
#pragma once

#include "opt/rewriter.h"

namespace lathe::opt {

/// A value that a branch has fixed becomes a constant below that branch. Not for phis.
void useKnownOperands(Rewriter &rewriter, ir::ValueId id);
/// For any instruction. It may also add flags.
ir::ValueId simplifyByFacts(Rewriter &rewriter, ir::ValueId id);
ir::ValueId simplifySelectArms(Rewriter &rewriter, ir::ValueId id);
/// For an operation on constants and one phi of constants.
ir::ValueId foldIntoPhi(Rewriter &rewriter, ir::ValueId id);

} // namespace lathe::opt
