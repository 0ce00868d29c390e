// Runs both sides of a counterexample in the interpreter, which shares neither the verifier's
// reading of the IR nor its model of control flow and memory.
#pragma once

#include "ir/module.h"

#include <map>

namespace lathe::proof {

struct ConcreteScalar {
  enum Kind : uint8_t { Defined, Undef, Poison };

  Kind kind = Defined;
  /// Of a pointer, its offset in `buffer`.
  llvm::APInt bits;
  /// A key of ConcreteInputs::buffers, for a pointer that is not null.
  std::optional<uint16_t> buffer;
};

struct ConcreteInputs {
  std::vector<llvm::SmallVector<ConcreteScalar, 1>> arguments;
  std::map<uint16_t, std::vector<uint8_t>> buffers;
};

enum class Replay : uint8_t {
  /// The source is well defined, and the target is not or gives something else.
  Differs,
  /// Both ran exactly to their end, with the same result and memory.
  Same,
  /// The interpreter does not run one of them, or its run settles nothing.
  Inconclusive,
};

/// Each module has the function to call first.
Replay replay(ir::Module source, ir::Module target, const ConcreteInputs &inputs);

} // namespace lathe::proof
