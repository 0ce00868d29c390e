// The order in which functions are optimized and inlined.
#pragma once

#include "ir/module.h"

namespace lathe::opt {

struct CallGraph {
  /// Indices in Module::functions, each after those of its callees.
  std::vector<uint32_t> calleesFirst;
  // By function.
  std::vector<uint32_t> callSites;
  std::vector<bool> makesCalls;
};

/// A call that closes a cycle becomes Op::Unsupported, so it is an error only if it can be reached.
CallGraph breakRecursion(ir::Module &module);

} // namespace lathe::opt
