#pragma once

#include "opt/rewriter.h"

namespace lathe::opt {

/// Gives a shorter form of logic on at most three inputs, or None.
ir::ValueId simplifyByTruthTable(Rewriter &rewriter, ir::ValueId id);

} // namespace lathe::opt
