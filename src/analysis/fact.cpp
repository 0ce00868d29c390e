#include "analysis/fact.h"

#include "analysis/predicates.h"

namespace lathe::analysis {

using ir::IntPredicate;

bool Fact::tighten() {
  const auto asSigned = [&](uint64_t value) { return llvm::SignExtend64(value, bits); };
  umin = std::max(umin, ones);
  umax = std::min(umax, ~zeros & mask());
  smin = std::max(smin, asSigned(ones | (signBit() & ~zeros)));
  smax = std::min(smax, asSigned(~zeros & ~(signBit() & ~ones)));
  // Where one half of the signed numbers is ruled out, the two orders agree.
  const bool lacksNegative = smin >= 0 || umax < (smin & mask());
  const bool lacksPositive = smax < 0 || umin > static_cast<uint64_t>(smax);
  if (lacksNegative && lacksPositive)
    return false;
  if (lacksNegative) {
    umin = std::max<uint64_t>(umin, std::max<int64_t>(smin, 0));
    umax = std::min<uint64_t>(umax, smax);
  } else if (lacksPositive) {
    umin = std::max(umin, smin & mask());
    umax = std::min(umax, std::min<int64_t>(smax, -1) & mask());
  }
  if (lacksNegative || lacksPositive) {
    smin = asSigned(umin);
    smax = asSigned(umax);
    const uint64_t shared = mask() & ~llvm::maskTrailingOnes<uint64_t>(std::bit_width(umin ^ umax));
    ones |= umin & shared;
    zeros |= ~umin & shared;
  }
  return umin <= umax && smin <= smax && (zeros & ones) == 0;
}

Fact Fact::fromBits(unsigned bits, uint64_t zeros, uint64_t ones) {
  Fact fact = unknown(bits);
  fact.zeros = zeros & fact.mask();
  fact.ones = ones & fact.mask();
  return fact.tighten() ? fact : unknown(bits);
}

Fact Fact::fromRange(unsigned bits, Int128 low, Int128 high) {
  Fact fact = unknown(bits);
  if (low > high || static_cast<unsigned __int128>(high) - low >= fact.mask())
    return fact;
  const uint64_t first = low & fact.mask();
  const uint64_t last = high & fact.mask();
  if (first <= last) {
    fact.umin = first;
    fact.umax = last;
  }
  if (llvm::SignExtend64(first, bits) <= llvm::SignExtend64(last, bits)) {
    fact.smin = llvm::SignExtend64(first, bits);
    fact.smax = llvm::SignExtend64(last, bits);
  }
  fact.tighten();
  return fact;
}

unsigned Fact::signedWidth() const {
  const auto magnitude = [](int64_t number) -> uint64_t { return number < 0 ? ~number : number; };
  return 1 + std::bit_width(magnitude(smin) | magnitude(smax));
}

bool Fact::contains(uint64_t value) const {
  const int64_t number = llvm::SignExtend64(value, bits);
  return (value & zeros) == 0 && (~value & ones) == 0 && value >= umin && value <= umax &&
         number >= smin && number <= smax;
}

Fact Fact::join(const Fact &other) const {
  return {bits,
          zeros & other.zeros,
          ones & other.ones,
          std::min(umin, other.umin),
          std::max(umax, other.umax),
          std::min(smin, other.smin),
          std::max(smax, other.smax)};
}

Fact Fact::meet(const Fact &other) const {
  Fact both{bits,
            zeros | other.zeros,
            ones | other.ones,
            std::max(umin, other.umin),
            std::min(umax, other.umax),
            std::max(smin, other.smin),
            std::min(smax, other.smax)};
  return both.tighten() ? both : *this;
}

Fact Fact::where(IntPredicate predicate, const Fact &other) const {
  if (predicate == IntPredicate::Eq)
    return meet(other);
  if (predicate == IntPredicate::Ne) {
    if (!other.isConstant() || isConstant())
      return *this;
    Fact trimmed = *this;
    trimmed.umin += umin == other.umin ? 1 : 0;
    trimmed.umax -= umax == other.umax ? 1 : 0;
    trimmed.smin += smin == other.smin && smin < smax ? 1 : 0;
    trimmed.smax -= smax == other.smax && smin < smax ? 1 : 0;
    return meet(trimmed);
  }
  const int gap = (outcomesOf(predicate) & outcome::Equal) != 0 ? 0 : 1;
  const Fact all = unknown(bits);
  const auto lowest = [&](const Fact &fact) {
    return isSigned(predicate) ? Int128{fact.smin} : Int128{fact.umin};
  };
  const auto highest = [&](const Fact &fact) {
    return isSigned(predicate) ? Int128{fact.smax} : Int128{fact.umax};
  };
  return meet(isLess(predicate) ? fromRange(bits, lowest(all), highest(other) - gap)
                                : fromRange(bits, lowest(other) + gap, highest(all)));
}

std::optional<bool> decide(IntPredicate predicate, const Fact &left, const Fact &right) {
  const bool differInBits = ((left.ones & right.zeros) | (left.zeros & right.ones)) != 0;
  const bool mayBeEqual = !differInBits && left.umin <= right.umax && right.umin <= left.umax &&
                          left.smin <= right.smax && right.smin <= left.smax;
  const bool mayBeLess = isSigned(predicate) ? left.smin < right.smax : left.umin < right.umax;
  const bool mayBeGreater = isSigned(predicate) ? left.smax > right.smin : left.umax > right.umin;
  const unsigned possible = (mayBeLess ? outcome::Less : 0) | (mayBeEqual ? outcome::Equal : 0) |
                            (mayBeGreater ? outcome::Greater : 0);
  if ((possible & outcomesOf(predicate)) == 0)
    return false;
  if ((possible & ~outcomesOf(predicate)) == 0)
    return true;
  return std::nullopt;
}

} // namespace lathe::analysis
