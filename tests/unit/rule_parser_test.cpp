#include "rules/rule.h"

#include <gtest/gtest.h>

namespace lathe::rules {
namespace {

std::vector<Rule> parsed(const std::string &text) {
  return llvm::cantFail(parseRules(text, "f"));
}

std::string errorOf(const std::string &text) {
  return llvm::toString(parseRules(text, "f").takeError());
}

std::string repeated(const std::string &piece, unsigned count) {
  std::string text;
  for (unsigned index = 0; index < count; ++index)
    text += piece;
  return text;
}

TEST(RuleParser, InfersTypesAndTheirRelations) {
  const Rule rule = parsed("combine rule r (trunc:T (zext x:i8..i16)) => (zext x)").front();
  EXPECT_EQ(rule.types[rule.nodes[0].type].str(), "i8..i16");
  for (const Instance &types : instancesOf(rule, {4, 8, 12, 32})) {
    const auto bits = [&](NodeId id) { return types[rule.nodes[id].type].bits; };
    EXPECT_LE(bits(0), bits(rule.pattern));
    EXPECT_LT(bits(rule.pattern), bits(1));
  }
}

TEST(RuleParser, MakesARuleForEachChoiceOfRows) {
  const std::vector<Rule> rules = parsed(R"(combine
    rule r  each $op in [add] [xor]  each $name, $value in [left, ($op x 0)] [right, ($op 0 x)]
      $value => x)");
  ASSERT_EQ(rules.size(), 4U);
  EXPECT_EQ(rules[3].name, "r/xor/right");
  EXPECT_EQ(rules[3].nodes[rules[3].pattern].op, ir::Op::Xor);
}

TEST(RuleParser, GivesArithmeticThePrecedenceOfCWithComparisonsLast) {
  const Rule rule = parsed("combine rule r (and x C) if C & C + 1 << 2 == 0 => x").front();
  std::vector<ir::Op> order;
  for (const NodeId id : rule.reachableFrom(rule.conditions[0].operands))
    if (rule.nodes[id].kind == Node::Kind::Operation)
      order.push_back(rule.nodes[id].op);
  EXPECT_EQ(order, (std::vector{ir::Op::Add, ir::Op::Shl, ir::Op::And, ir::Op::ICmp}));
}

TEST(RuleParser, TakesFilesAsEditorsSaveThem) {
  const std::vector<Rule> rules =
      parsed("\xEF\xBB\xBF# größe\r\ncombine\r\n\r\n\trule a (add x 0) => x # end\r\nrule b\r\n"
             "(sub x 0) => x");
  ASSERT_EQ(rules.size(), 2U);
  EXPECT_EQ(rules[0].location.line, 4U);
  EXPECT_EQ(rules[1].name, "b");
  EXPECT_TRUE(parsed("select").empty());
}

TEST(RuleParser, ReportsThePlaceAndTheCause) {
  const std::pair<const char *, const char *> cases[] = {
      {"rule r (add x 0", "2:16: expected ')', found the end of the file"},
      {"rule r (add x 0) x", "2:18: expected '=>', found 'x'"},
      {"rule r (plus x 0) => x", "2:9: unknown operation 'plus'"},
      {"rule r (add x) => x", "2:9: 'add' takes 2 operands, not 1"},
      {"rule r (add x 0) => y", "2:21: unknown value 'y'"},
      {"rule r (add x 0) => x x", "2:23: expected the next rule, found 'x'"},
      {"rule r (add x é) => x", "2:15: expected a value, found 'é'"},
      {"rule r (add x 1.5) => x", "2:15: expected int, found half|bfloat|float|double"},
      {"rule r (add x 0x1ffffffffffffffff) => x",
       "2:15: '0x1ffffffffffffffff' is not a number of at most 64 bits"},
      {"rule r (add exact x 0) => x", "2:13: 'add' has no flag 'exact'"},
      {"rule r (icmp less x 0) => true", "2:14: expected a predicate, found 'less'"},
      {"rule r for i0 (add x 0) => x", "2:12: expected a type, found 'i0'"},
      {"rule r x => x", "2:8: a pattern starts with an operation"},
      {"rule r (add x y) if y == 0 => x", "2:21: this is not a constant"},
      {"rule r (add x y) if not (non_zero y) => x", "2:21: this condition cannot be negated"},
      {"rule r (add x y) if (feature magic) => x",
       "2:30: expected a feature of the target, found 'magic'"},
      {"rule r (add x y) => (v_add_nc_u32 x y)",
       "2:22: only select rules make machine instructions"},
      {"rule r (add x y) => (trunc (zext x))",
       "2:29: the type of this value is not known; name it after a colon"},
      {"rule r (zext:i8 x:i16) => 0", "2:6: no types fit the casts of this rule"},
      {"rule r (add x 0) => x\nrule r (sub x 0) => x", "3:6: there is another rule called 'r'"},
      {"rule r each $a, $b in [add] ($a x 0) => x", "2:27: expected ',', found ']'"},
      {"define (add x) => x", "2:9: 'add' has a meaning already"},
  };
  for (const auto &[text, message] : cases)
    EXPECT_EQ(errorOf(std::string("combine\n") + text), std::string("f:") + message);

  EXPECT_EQ(errorOf(""), "f:1:1: expected the job of the rules: 'combine', 'expand' or 'select', "
                         "found the end of the file");
  EXPECT_EQ(errorOf("select\nrule r (add x y) => scalar (v_add_nc_u32 x y)"),
            "f:2:29: 'v_add_nc_u32' is not a scalar instruction");
  EXPECT_EQ(errorOf("select\nrule r (add x y) => (sub x y)"),
            "f:2:22: a select rule applies 'sub' to constants only");
}

TEST(RuleParser, RefusesWhatIsPastItsLimits) {
  const auto fails = [](const std::string &text, llvm::StringRef cause) {
    const std::string error = errorOf("combine " + text);
    EXPECT_TRUE(llvm::StringRef(error).contains(cause)) << error;
  };
  fails("rule r " + repeated("(fneg ", 2000), "nested too deeply");
  fails("rule r (add x C) if " + repeated("~", 2000), "nested too deeply");
  fails("define (f x) => (f x) rule r (add x 0) => (f x)", "nested too deeply");
  fails("rule r " + repeated("each $a in [1] [2] ", 40) + "(add x $a) => x", "too many rows");
  fails("rule r " + repeated("(fneg ", 100'000), "too long");

  std::string doubling = "define (f0 x) => (add x x) ";
  for (unsigned level = 1; level < 40; ++level) {
    const std::string inner = "(f" + std::to_string(level - 1) + " x)";
    doubling += "define (f" + std::to_string(level) + " x) => (add ";
    doubling.append(inner).append(inner).append(") ");
  }
  fails(doubling + "rule r (add x 0) => (f39 x)", "more than 4096 values");
}

} // namespace
} // namespace lathe::rules
