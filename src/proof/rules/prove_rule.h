// Checks rules at the types that docs/proofs.md lists.
#pragma once

#include "proof/prover.h"
#include "rules/rule.h"

namespace lathe::proof {

RuleReport proveRule(const rules::Rule &rule, const RuleOptions &options);

llvm::Error proveFiles(llvm::ArrayRef<SourceFile> files, const RuleOptions &options,
                       llvm::function_ref<void(const RuleReport &)> report);

/// The files of rules/, as they were when this was built.
std::vector<SourceFile> ownRuleFiles();

} // namespace lathe::proof
