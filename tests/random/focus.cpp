// Statements that keep to a few variables and related constants. An optimizer's patterns need the
// same value in several places, which chance alone hardly ever gives.
#include "body.h"

#include <llvm/Support/SaveAndRestore.h>

namespace lathe::random {

Value focusedConstant(Body &body, Type type) {
  const int64_t number = body.focus.number;
  return integer(type, body.choices.among<int64_t>({number, number, number + 1, number - 1, -number,
                                                    ~number, 0, 1, -1, type.bits - 1}));
}

void focusedStatements(Body &body, unsigned size) {
  Type type = body.anyType();
  if (!type.isInteger() && body.choices.percent(70))
    type = I32;
  Focus focus{.number = body.choices.among<int64_t>(
                  {1, 2, 3, 7, 8, 16, 31, 32, 127, 255, 256, 0xff00, 0xffff, 0xffffff, INT32_MAX})};
  for (unsigned count = body.choices.between(1, 3); count > 0; --count) {
    // Small numbers meet the constants more often.
    const Value first = body.choices.percent(35)
                            ? convert(body, smallNumber(body, body.choices.among({7, 63})), type)
                            : expression(body, type, 1);
    focus.variables.push_back(body.define(first));
  }
  const llvm::SaveAndRestore restore(body.focus, focus);
  statements(body, size);
  for (unsigned count = body.choices.between(1, 4); count > 0; --count)
    body.choices.part([&] {
      observe(body, expression(body, body.choices.percent(30) ? type.asCondition() : type,
                               body.choices.between(2, 3)));
    });
}

} // namespace lathe::random
