// Makes IR that has the shape of a rule's pattern, with random types, constants and facts.
#pragma once

#include "ir/builder.h"
#include "isa/target.h"
#include "rules/rule.h"

#include <random>

namespace lathe::test {

class RuleExamples {
public:
  RuleExamples(const rules::Rule &rule, llvm::ArrayRef<unsigned> widths);

  size_t instanceCount() const { return instances.size(); }
  /// The types of the latest example.
  std::string lastTypes() const;

  /// Appends an example and gives its root. `input` makes a value that nothing is known about, and
  /// `keep` gives a value another use. The rule's conditions hold only now and then.
  ir::ValueId append(ir::Builder &builder, llvm::function_ref<ir::ValueId(ir::Type)> input,
                     llvm::function_ref<void(ir::ValueId)> keep);

private:
  bool chance(unsigned oneIn) { return random() % oneIn == 0; }
  llvm::APInt number(unsigned width);
  ir::ValueId constant(ir::Function &function, ir::Type type);
  ir::ValueId compute(ir::Function &function, rules::NodeId id,
                      llvm::ArrayRef<ir::ValueId> values) const;
  std::vector<ir::ValueId> chooseConstants(ir::Function &function);
  ir::ValueId withFacts(ir::Builder &builder, ir::ValueId value);

  const rules::Rule &rule;
  std::vector<rules::Instance> instances;
  size_t instance = 0;
  std::mt19937_64 random;
  /// The constants of this example, to which the next one may be related.
  std::vector<llvm::APInt> numbers;
};

/// The names of the rules that fire, in order.
using Trace = std::vector<llvm::StringRef>;

inline auto recorder(Trace &trace) {
  return
      [&trace](llvm::StringRef name, const ir::Function &, ir::ValueId) { trace.push_back(name); };
}

/// Gives examples of each rule in rules/FOLDER to `compile`. A rule or a row that never fires is
/// hidden by another, or has a pattern that is not canonical. A long trace means that rules undo
/// each other.
void expectEachRuleToFire(llvm::StringRef folder,
                          llvm::function_ref<Trace(RuleExamples &, const isa::Target &)> compile);

} // namespace lathe::test
