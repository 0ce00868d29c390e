#include "ir/builder.h"

#include <gtest/gtest.h>

namespace lathe::ir {
namespace {

TEST(Function, EqualConstantsShareAnId) {
  Function function;
  EXPECT_EQ(function.constant(I8, 0x1ff), function.allOnes(I8));
  EXPECT_NE(function.constant(I32, 0), function.constant(F32, 0));
  EXPECT_NE(function.undef(I32), function.poison(I32));
  EXPECT_EQ(function.constant(I32.withLanes(4), 7), function.constant(I32.withLanes(4), 7));
  EXPECT_EQ(function.constant(Type::integer(128), 5), function.constant(Type::integer(128), 5));
}

TEST(Function, RemovingAnEdgeKeepsPhisInStep) {
  Function function;
  const BlockId join = function.addBlock();
  const ValueId phi = function.create(Op::Phi, I32, {});
  function.insert(phi, join);
  for (BlockId source = 1; source <= 5; ++source) {
    function.addEdge(function.addBlock(), join);
    function.appendOperand(phi, function.addArgument(I32));
  }

  function.removeEdge(2, 0);

  ASSERT_EQ(function.operandCount(phi), 4U);
  EXPECT_TRUE(function.isUnused(function.arguments()[1]));
  for (unsigned index = 0; index < 4; ++index) {
    const BlockId source = function.block(join).predecessors[index].block;
    EXPECT_EQ(function.operand(phi, index), function.arguments()[source - 1]);
    EXPECT_EQ(function.block(source).successors[0].index, index);
    EXPECT_TRUE(function.hasOneUse(function.operand(phi, index)));
  }
}

} // namespace
} // namespace lathe::ir
