// Single questions about an integer or pointer of any width. facts.h has the analysis.
#pragma once

#include "ir/function.h"

#include <llvm/Support/KnownBits.h>

namespace lathe::analysis {

class Facts;

/// With `facts`, the answer uses what that remembers, and what holds at the instruction `place`.
struct Context {
  Facts *facts = nullptr;
  ir::ValueId place = ir::None;
};

llvm::KnownBits knownBits(const ir::Function &function, ir::ValueId id, Context context = {});

/// How many of the highest bits are equal: at least 1.
unsigned signBits(const ir::Function &function, ir::ValueId id, Context context = {});

bool isNonZero(const ir::Function &function, ir::ValueId id, Context context = {});

} // namespace lathe::analysis
