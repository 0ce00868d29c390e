// A solver cannot reason about a wide multiplier or divider, but often can once one operand is a
// constant.
#pragma once

#include "proof/logic/solver.h"

namespace lathe::proof {

/// An equivalent formula. If `premise` leaves a factor or a divisor few values, such as the powers
/// of two, it has a case for each.
Truth splitIntoCases(Solver &solver, const Truth &premise, const Truth &formula);

} // namespace lathe::proof
