// Writes the C++ function that checks one rule's conditions and builds its result.
#pragma once

#include "rules/rule.h"

#include <llvm/Support/raw_ostream.h>

namespace lathe::rules {

/// The nodes of the pattern that the function takes, after the matcher.
std::vector<NodeId> parametersOf(const Rule &rule);

/// The function gives None, or false for a select rule, if the rule does not apply.
void writeAction(llvm::raw_ostream &out, const Rule &rule, llvm::StringRef functionName);

} // namespace lathe::rules
