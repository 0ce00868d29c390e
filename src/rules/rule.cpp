// Questions about a checked rule: its nodes, its type instances and its numbers.
#include "rules/rule.h"

#include "ir/function.h"

#include <llvm/ADT/APFloat.h>

#include <set>

namespace lathe::rules {
namespace {

std::vector<ir::Type> samplesOf(const TypeSet &set, const std::set<unsigned> &widths) {
  std::vector<ir::Type> candidates;
  candidates.reserve(widths.size());
  for (const unsigned width : widths)
    candidates.push_back(ir::Type::integer(width));
  llvm::append_values(candidates, ir::F16, ir::BF16, ir::F32, ir::F64,
                      ir::Type::pointer(ir::space::Local, 32),
                      ir::Type::pointer(ir::space::Global, 64));
  llvm::erase_if(candidates, [&](ir::Type type) { return !set.contains(type); });
  return candidates;
}

/// Looks only at the variables that `partial` has a type for.
bool keepsRelations(const Rule &rule, const Instance &partial) {
  return llvm::all_of(rule.relations, [&](const TypeRelation &relation) {
    if (std::max(relation.left, relation.right) >= partial.size())
      return true;
    const ir::Type left = partial[relation.left];
    const ir::Type right = partial[relation.right];
    if (relation.kind == TypeRelation::Kind::SameWidth)
      return left.bits == right.bits;
    return left.bits < right.bits ||
           (relation.kind == TypeRelation::Kind::NotWider && left == right);
  });
}

} // namespace

std::vector<NodeId> Rule::reachableFrom(llvm::ArrayRef<NodeId> roots) const {
  std::vector<bool> needed(nodes.size());
  for (const NodeId root : roots)
    needed[root] = true;
  std::vector<NodeId> result;
  for (NodeId id = nodes.size(); id-- > 0;) {
    if (!needed[id])
      continue;
    result.push_back(id);
    for (const NodeId operand : nodes[id].operands)
      needed[operand] = true;
  }
  std::reverse(result.begin(), result.end());
  return result;
}

std::vector<Instance> instancesOf(const Rule &rule, llvm::ArrayRef<unsigned> widths) {
  std::vector<Instance> instances(1);
  for (const TypeSet &set : rule.types) {
    std::set<unsigned> sampleWidths(widths.begin(), widths.end());
    for (const auto &[first, last] : set.widthRanges()) {
      sampleWidths.insert(first);
      if (last <= TypeSet::WidestNamed)
        sampleWidths.insert(last);
    }
    const std::vector<ir::Type> samples = samplesOf(set, sampleWidths);
    std::vector<Instance> longer;
    for (Instance &instance : instances) {
      for (const ir::Type type : samples) {
        instance.push_back(type);
        if (keepsRelations(rule, instance))
          longer.push_back(instance);
        instance.pop_back();
      }
    }
    instances = std::move(longer);
  }
  return instances;
}

llvm::APInt literalBits(const Node &literal, const Instance &instance) {
  const ir::Type type = instance[literal.type];
  switch (literal.number) {
  case Node::Number::Integer:
    return llvm::APInt(64, literal.integer).sextOrTrunc(type.bits);
  case Node::Number::SignedMin:
    return llvm::APInt::getSignedMinValue(type.bits);
  case Node::Number::SignedMax:
    return llvm::APInt::getSignedMaxValue(type.bits);
  case Node::Number::Width:
    return llvm::APInt(64, instance[literal.widthOf].bits).zextOrTrunc(type.bits);
  case Node::Number::Real:
    break;
  }
  llvm::APFloat number(literal.real);
  bool inexact = false;
  number.convert(ir::floatSemantics(type), llvm::APFloat::rmNearestTiesToEven, &inexact);
  return number.bitcastToAPInt();
}

} // namespace lathe::rules
