// A set of numbers of at most 64 bits, as a few intervals.
#pragma once

#include "ir/op.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>

namespace lathe::opt {

class NumberSet {
public:
  /// Both ends belong to it.
  struct Interval {
    uint64_t low;
    uint64_t high;
  };

  /// The empty set.
  explicit NumberSet(unsigned bits) : bits(bits) {}
  /// The numbers x for which `x predicate limit` holds.
  static NumberSet where(unsigned bits, ir::IntPredicate predicate, uint64_t limit);

  /// Adds the numbers from `low` up to `high`, which may wrap around. Both count modulo 2^bits.
  void add(uint64_t low, uint64_t high);

  NumberSet operator~() const;
  NumberSet operator|(const NumberSet &other) const;
  NumberSet operator&(const NumberSet &other) const { return ~(~*this | ~other); }
  NumberSet plus(uint64_t offset) const;
  NumberSet negated() const;

  /// In order, and with a gap between each two.
  llvm::ArrayRef<Interval> intervals() const { return parts; }
  /// If it is one interval that may wrap around, that one.
  std::optional<Interval> asRange() const;
  bool isEmpty() const { return parts.empty(); }
  uint64_t largest() const { return ~uint64_t{0} >> (64 - bits); }
  uint64_t signBit() const { return uint64_t{1} << (bits - 1); }

private:
  unsigned bits;
  llvm::SmallVector<Interval, 4> parts;
};

} // namespace lathe::opt
