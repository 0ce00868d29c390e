#include "rule_examples.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace lathe::test {

using namespace ir;
using llvm::APInt;
using Kind = rules::Node::Kind;

std::vector<rules::Rule> rulesIn(llvm::StringRef folder) {
  std::vector<rules::Rule> all;
  for (const auto &entry : std::filesystem::directory_iterator(LATHE_RULES "/" + folder.str())) {
    const std::string path = entry.path().string();
    const auto file = llvm::MemoryBuffer::getFile(path);
    llvm::append_range(all, llvm::cantFail(rules::parseRules((*file)->getBuffer(), path)));
  }
  return all;
}

RuleExamples::RuleExamples(const rules::Rule &rule)
    : rule(rule), instances(rules::instancesOf(rule, {8, 16, 32, 64})) {
  // Rules that can take any width say the most at the usual ones.
  const auto isUsual = [](const rules::Instance &types) {
    return llvm::all_of(types, [](Type type) { return type.bits == 1 || type.bits % 8 == 0; });
  };
  llvm::append_range(instances, llvm::to_vector(llvm::make_filter_range(instances, isUsual)));
}

APInt RuleExamples::number(unsigned width) {
  const APInt step = APInt(64, random() % 3 - 1).sextOrTrunc(width);
  const unsigned bit = random() % width;
  if (!numbers.empty() && chance(2)) {
    const APInt earlier = numbers[random() % numbers.size()].sextOrTrunc(width);
    const APInt related[] = {earlier,         earlier + step,
                             ~earlier,        -earlier + step,
                             width - earlier, earlier + APInt::getSignedMinValue(width)};
    return related[random() % std::size(related)];
  }
  const APInt fresh[] = {step,
                         APInt(64, bit).zextOrTrunc(width),
                         APInt(64, random() % 8).zextOrTrunc(width),
                         step + width,
                         APInt::getOneBitSet(width, bit),
                         APInt::getLowBitsSet(width, bit),
                         APInt::getHighBitsSet(width, bit),
                         APInt::getSignedMinValue(width) + step,
                         APInt(64, random()).zextOrTrunc(width)};
  return fresh[random() % std::size(fresh)];
}

ValueId RuleExamples::constant(Function &function, Type type) {
  if (type.isFloat()) {
    constexpr double Reals[] = {0.0, -0.0, 1.0, -1.0, 4.0, -0.5, 3.0, 0.1, INFINITY, NAN};
    return function.floatConstant(type, Reals[random() % std::size(Reals)]);
  }
  return function.constant(type, numbers.emplace_back(number(type.bits)));
}

/// Shifts and minimums give known zeros, sign bits and set bits.
ValueId RuleExamples::withFacts(Builder &builder, ValueId value) {
  const Type type = builder.function.type(value);
  if (!type.isInteger() || type.bits == 1 || chance(2))
    return value;
  if (chance(6))
    return builder.binary(Op::SMin, value, builder.function.allOnes(type));
  constexpr Op Sources[] = {Op::LShr, Op::LShr, Op::AShr, Op::Shl, Op::UMin};
  const uint64_t amount = chance(4) ? 1 : type.bits - 1 - random() % (type.bits / 2);
  return builder.withConstant(Sources[random() % std::size(Sources)], value, amount);
}

ValueId RuleExamples::append(Builder &builder, llvm::function_ref<ValueId(Type)> input,
                             llvm::function_ref<void(ValueId)> keep) {
  Function &function = builder.function;
  const rules::Instance &types = instances[random() % instances.size()];
  function.floatMode.flushF32 = function.floatMode.flushF16F64 = chance(3);
  numbers.clear();

  std::vector<ValueId> values;
  for (const rules::Node &node : llvm::ArrayRef(rule.nodes).take_front(rule.pattern + 1)) {
    const Type type = types[node.type];
    if (node.kind == Kind::Operation) {
      const auto operands = llvm::map_to_vector(node.operands, [&](auto id) { return values[id]; });
      const bool allowsError = (node.op == Op::FDiv || node.op == Op::Sqrt) && chance(2);
      values.push_back(
          builder.make(node.op, type, operands, allowsError ? 25 : node.detail, node.flags));
      if (chance(4))
        keep(values.back());
    } else if (node.kind == Kind::Literal) {
      values.push_back(function.constant(type, rules::literalBits(node, types)));
    } else if (node.kind == Kind::Poison) {
      values.push_back(function.poison(type));
    } else if (node.kind == Kind::Constant || (!type.isPointer() && chance(16))) {
      values.push_back(constant(function, type));
    } else {
      const ValueId unknown = input(type);
      values.push_back(chance(8) ? builder.make(Op::Freeze, type, {unknown})
                                 : withFacts(builder, unknown));
    }
  }
  return values.back();
}

} // namespace lathe::test
