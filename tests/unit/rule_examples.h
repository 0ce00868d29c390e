// Makes IR that has the shape of a rule's pattern, with random types, constants and facts.
#pragma once

#include "ir/builder.h"
#include "rules/rule.h"

#include <random>

namespace lathe::test {

/// The rules of all files in rules/FOLDER.
std::vector<rules::Rule> rulesIn(llvm::StringRef folder);

class RuleExamples {
public:
  explicit RuleExamples(const rules::Rule &rule);

  /// Appends an example and gives its root. `input` makes a value that nothing is known about, and
  /// `keep` gives a value another use. The rule's conditions hold only now and then.
  ir::ValueId append(ir::Builder &builder, llvm::function_ref<ir::ValueId(ir::Type)> input,
                     llvm::function_ref<void(ir::ValueId)> keep);

private:
  bool chance(unsigned oneIn) { return random() % oneIn == 0; }
  llvm::APInt number(unsigned width);
  ir::ValueId constant(ir::Function &function, ir::Type type);
  ir::ValueId withFacts(ir::Builder &builder, ir::ValueId value);

  const rules::Rule &rule;
  std::vector<rules::Instance> instances;
  std::mt19937_64 random;
  /// The constants of this example, to which the next one may be related.
  std::vector<llvm::APInt> numbers;
};

} // namespace lathe::test
