#include "opt/combine/number_set.h"

#include "analysis/predicates.h"

#include <llvm/ADT/STLExtras.h>

namespace lathe::opt {

NumberSet NumberSet::where(unsigned bits, ir::IntPredicate predicate, uint64_t limit) {
  using namespace analysis;
  NumberSet set(bits);
  const uint64_t least = isSigned(predicate) ? set.signBit() : 0;
  const uint64_t greatest = least ^ set.largest();
  const unsigned outcomes = outcomesOf(predicate);
  if ((outcomes & outcome::Less) != 0 && limit != least)
    set.add(least, limit - 1);
  if ((outcomes & outcome::Equal) != 0)
    set.add(limit, limit);
  if ((outcomes & outcome::Greater) != 0 && limit != greatest)
    set.add(limit + 1, greatest);
  return set;
}

void NumberSet::add(uint64_t low, uint64_t high) {
  Interval added{low & largest(), high & largest()};
  if (added.low > added.high) {
    add(added.low, largest());
    added.low = 0;
  }
  const auto endsBefore = [](Interval a, Interval b) {
    return a.high < b.low && a.high + 1 < b.low;
  };
  auto *first = llvm::find_if_not(parts, [&](Interval part) { return endsBefore(part, added); });
  auto *end = first;
  for (; end != parts.end() && !endsBefore(added, *end); ++end)
    added = {std::min(added.low, end->low), std::max(added.high, end->high)};
  parts.insert(parts.erase(first, end), added);
}

NumberSet NumberSet::operator~() const {
  NumberSet rest(bits);
  uint64_t next = 0;
  for (const Interval part : parts) {
    if (part.low != 0)
      rest.parts.push_back({next, part.low - 1});
    next = part.high + 1;
  }
  if (parts.empty() || parts.back().high != largest())
    rest.parts.push_back({next, largest()});
  return rest;
}

NumberSet NumberSet::operator|(const NumberSet &other) const {
  NumberSet both = *this;
  for (const Interval part : other.parts)
    both.add(part.low, part.high);
  return both;
}

NumberSet NumberSet::plus(uint64_t offset) const {
  NumberSet moved(bits);
  for (const Interval part : parts)
    moved.add(part.low + offset, part.high + offset);
  return moved;
}

NumberSet NumberSet::negated() const {
  NumberSet mirrored(bits);
  for (const Interval part : parts)
    mirrored.add(-part.high, -part.low);
  return mirrored;
}

std::optional<NumberSet::Interval> NumberSet::asRange() const {
  if (parts.size() == 1)
    return parts[0];
  if (parts.size() == 2 && parts[0].low == 0 && parts[1].high == largest())
    return Interval{parts[1].low, parts[0].high};
  return std::nullopt;
}

} // namespace lathe::opt
