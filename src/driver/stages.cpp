#include "driver/stages.h"

#include "analysis/dominators.h"
#include "ir/check.h"

namespace lathe::driver {

void checkAfterEachPass(opt::PassContext &context, std::string &fault) {
  context.afterPass = [&fault, next = std::move(context.afterPass)](llvm::StringRef pass,
                                                                    const ir::Definition &checked) {
    if (next)
      next(pass, checked);
    if (!fault.empty())
      return;
    llvm::Error error = ir::check(checked.body);
    if (!error)
      error = analysis::checkDominance(checked.body);
    if (error)
      fault = "internal error in function '" + checked.name + "' after the pass '" + pass.str() +
              "': " + llvm::toString(std::move(error));
  };
}

} // namespace lathe::driver
