// The concrete instances of the IR's meanings.
#include "semantics/evaluate.h"

namespace lathe::semantics {

Outcome<Word> evaluate(const Operation &operation, llvm::ArrayRef<Lane<Word>> operands) {
  UsualChoices choices;
  return evaluate(operation.op, operation, operands, choices);
}

Outcome<Wide> evaluate(const Operation &operation, llvm::ArrayRef<Lane<Wide>> operands) {
  UsualChoices choices;
  return evaluate(operation.op, operation, operands, choices);
}

} // namespace lathe::semantics
