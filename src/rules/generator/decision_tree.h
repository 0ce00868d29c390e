// Turns the patterns of many rules into one tree of tests, so that they share what they ask.
#pragma once

#include "rules/rule.h"

#include <map>

namespace lathe::rules {

/// One question about the IR. Values are named by their path: `v` is the root, `v1` its second
/// operand, and `v10` the first operand of that.
struct Test {
  /// A C++ expression.
  std::string condition;
  /// Two different tests of one subject cannot both pass. Empty if there is no such promise.
  std::string subject;
  /// When it passes, the operands of this value become known.
  std::string opens;
  unsigned operandCount = 0;

  bool operator==(const Test &other) const { return condition == other.condition; }
  bool excludes(const Test &other) const {
    return !subject.empty() && subject == other.subject && condition != other.condition;
  }
};

/// A pattern with one order of its commutative operands.
struct Variant {
  const Rule *rule;
  /// The first asks for the root's operation.
  std::vector<Test> tests;
  std::map<NodeId, std::string> paths;
};

std::vector<Variant> variantsOf(const Rule &rule);

/// Either a test with what follows it, or a variant that has matched.
struct Decision {
  Test test;
  /// Tried in order.
  std::vector<Decision> choices;
  const Variant *match = nullptr;

  /// Adds a variant that is tried after all earlier ones that could match the same IR.
  void add(const Variant &variant);
};

// C++ spellings.
std::string spell(ir::Op op);
std::string spell(ir::Type type);

} // namespace lathe::rules
