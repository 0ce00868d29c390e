// The shared module's entry point.
#include "proof/prover.h"
#include "proof/rules/prove_rule.h"

namespace lathe::proof {
namespace {

struct ModuleProver final : Prover {
  std::string proveRules(const std::vector<SourceFile> &files, const RuleOptions &options,
                         const std::function<void(const RuleReport &)> &report) const override {
    return llvm::toString(proveFiles(files.empty() ? ownRuleFiles() : files, options, report));
  }
};

constexpr ModuleProver Instance;

} // namespace
} // namespace lathe::proof

const lathe::proof::Prover *latheProver() {
  return &lathe::proof::Instance;
}
