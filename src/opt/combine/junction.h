// Logic on two conditions, and the ways to make one test of it.
#pragma once

#include "opt/combine/steps.h"

namespace lathe::opt {

struct Junction {
  ir::ValueId left;
  ir::ValueId right;
  /// Bit `2 * a + b` is the result if `left` is a and `right` is b.
  unsigned table;
  /// A third condition that is joined to the result, at the cost of one instruction, or None.
  ir::ValueId rest = ir::None;

  bool gives(bool a, bool b) const { return (table >> (2 * a + b) & 1) != 0; }

  /// The same logic on the sets of cases in which each condition holds.
  template <typename Set> Set apply(const Set &a, const Set &b) const {
    Set result = a & ~a;
    for (const bool inA : {false, true})
      for (const bool inB : {false, true})
        if (gives(inA, inB))
          result = result | ((inA ? a : ~a) & (inB ? b : ~b));
    return result;
  }

  /// Whether it is better to have `cost` instructions that use `first` and `second`.
  bool pays(const Rewriter &rewriter, unsigned cost, ir::ValueId first,
            ir::ValueId second = ir::None) const {
    return cost <= 1 || cost + (rest != ir::None) < rewriter.countFreed({first, second, rest});
  }
};

// Each gives the one condition, or None. That is poison only where both of the two are.
ir::ValueId mergeRangeTests(Rewriter &rewriter, const Junction &junction);
ir::ValueId mergeMaskedTests(Rewriter &rewriter, const Junction &junction);
ir::ValueId mergeClassTests(Rewriter &rewriter, const Junction &junction);

} // namespace lathe::opt
