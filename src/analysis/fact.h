// What is known of an integer or pointer of at most 64 bits, unless it is poison: some of its bits,
// and its bounds as an unsigned and as a signed number. For a vector, it holds in every lane.
#pragma once

#include "ir/function.h"

namespace lathe::analysis {

using Int128 = __int128;

struct Fact {
  unsigned bits = 0;
  uint64_t zeros = 0;
  uint64_t ones = 0;
  uint64_t umin = 0;
  uint64_t umax = 0;
  int64_t smin = 0;
  int64_t smax = 0;

  static Fact unknown(unsigned bits) {
    return {bits, 0, 0, 0, maskOf(bits), llvm::minIntN(bits), llvm::maxIntN(bits)};
  }
  static Fact constant(unsigned bits, uint64_t value) {
    const int64_t number = llvm::SignExtend64(value, bits);
    return {bits, ~value & maskOf(bits), value, value, value, number, number};
  }
  static Fact fromBits(unsigned bits, uint64_t zeros, uint64_t ones);
  /// The numbers from `low` to `high`, modulo 2^bits.
  static Fact fromRange(unsigned bits, Int128 low, Int128 high);
  static uint64_t maskOf(unsigned bits) { return ~uint64_t{0} >> (64 - bits); }

  uint64_t mask() const { return maskOf(bits); }
  uint64_t signBit() const { return uint64_t{1} << (bits - 1); }
  bool isConstant() const { return umin == umax; }
  bool isNonZero() const { return umin != 0; }
  bool isNonNegative() const { return smin >= 0; }
  unsigned trailingZeros() const { return std::countr_one(zeros); }
  /// How many bits hold the value as an unsigned number, and as a signed one.
  unsigned unsignedWidth() const { return std::bit_width(umax); }
  unsigned signedWidth() const;
  bool contains(uint64_t value) const;

  /// Either holds.
  Fact join(const Fact &other) const;
  /// Both hold. If they cannot, the value is poison or never computed, and this one is kept.
  Fact meet(const Fact &other) const;
  /// This holds, and so does `predicate` between this value and `other`.
  Fact where(ir::IntPredicate predicate, const Fact &other) const;

  bool operator==(const Fact &) const = default;

private:
  /// Lets the bits and the bounds sharpen each other. False if they contradict.
  bool tighten();
};

/// The outcome of a comparison, if the facts decide it.
std::optional<bool> decide(ir::IntPredicate predicate, const Fact &left, const Fact &right);

/// What follows for a lanewise operation's result from facts about its operands.
Fact transfer(const ir::Value &value, llvm::ArrayRef<Fact> operands);

/// The poison flags that an operation could have without ever making more poison.
uint16_t provenFlags(ir::Op op, const Fact &left, const Fact &right);

} // namespace lathe::analysis
