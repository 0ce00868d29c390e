// Runs the passes on examples of every rule's pattern. A rule that never fires is hidden by another
// or has a pattern that is not canonical; a long run of rewrites means that rules undo each other.
#include "opt/pass_context.h"
#include "opt/rewrite.h"
#include "rule_examples.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace lathe::test {
namespace {

using namespace ir;

constexpr unsigned FewestExamples = 30;
constexpr unsigned MostExamples = 20'000;
/// The longest expansion, of a signed 64-bit division, takes a quarter of this.
constexpr unsigned MostRewrites = 1000;

using Pass = void (*)(Function &, const opt::PassContext &);

/// The names of the rules that fire on one example, in order.
std::vector<llvm::StringRef> traceExample(RuleExamples &examples, Pass pass) {
  static const isa::Target target = llvm::cantFail(isa::findTarget("gfx1100"));
  Function function;
  Builder builder(function);
  builder.moveToEnd(function.addBlock());
  const ValueId address = function.addArgument(Type::pointer(space::Global, 64));
  const auto input = [&](Type type) { return function.addArgument(type); };
  const auto keep = [&](ValueId value) { builder.make(Op::Store, Void, {value, address}); };
  keep(examples.append(builder, input, keep));
  builder.make(Op::Ret, Void, {});

  std::vector<llvm::StringRef> trace;
  const auto record = [&](llvm::StringRef name, const Function &, ValueId) {
    trace.push_back(name);
  };
  pass(function, {.target = &target, .traceRule = record});
  return trace;
}

/// The rows that a name such as `r/add/i32` stands for: `r`, `r 1 add` and `r 2 i32`.
std::vector<std::string> rowsOf(llvm::StringRef name) {
  std::vector<std::string> rows;
  for (const llvm::StringRef part : llvm::split(name, '/'))
    rows.push_back(rows.empty() ? part.str()
                                : rows[0] + " " + std::to_string(rows.size()) + " " + part.str());
  return rows;
}

void checkRules(llvm::StringRef folder, Pass pass) {
  const std::vector<rules::Rule> all = rulesIn(folder);
  llvm::StringSet<> fired;
  for (const rules::Rule &rule : all) {
    RuleExamples examples(rule);
    const std::vector<std::string> rows = rowsOf(rule.name);
    const auto hasFired = [&] {
      return llvm::all_of(rows, [&](const std::string &row) { return fired.contains(row); });
    };
    for (unsigned count = 0; count < (hasFired() ? FewestExamples : MostExamples); ++count) {
      const std::vector<llvm::StringRef> trace = traceExample(examples, pass);
      if (llvm::is_contained(trace, rule.name))
        fired.insert_range(rows);
      if (trace.size() > MostRewrites) {
        ADD_FAILURE() << rule.name << " leads to a cycle: "
                      << llvm::join(llvm::ArrayRef(trace).take_back(6), ", ");
        break;
      }
    }
  }
  llvm::StringSet<> names;
  for (const rules::Rule &rule : all) {
    for (const std::string &row : rowsOf(rule.name))
      EXPECT_FALSE(fired.insert(row).second) << row << " never fires";
    EXPECT_TRUE(names.insert(rule.name).second) << rule.name << " names two rules";
  }
}

TEST(Rules, EachCombineRuleFiresAndEnds) {
  checkRules("combine", opt::combine);
}

TEST(Rules, EachExpandRuleFiresAndEnds) {
  checkRules("expand", opt::expand);
}

} // namespace
} // namespace lathe::test
