// The operations of the Term domain, each as the nodes that it stands for.
#include "proof/logic/graph.h"

namespace lathe::proof {
namespace {

Term binary(Kind kind, const Term &a, const Term &b) {
  return make({kind, a.width}, {a, b});
}

/// A node's amount is as wide as its value. Any amount from the width up has the same effect.
Term shift(Kind kind, const Term &a, const Term &amount) {
  if (amount.width <= a.width)
    return binary(kind, a, zext(amount, a.width));
  return binary(kind, a, truncate(umin(amount, like(amount, a.width)), a.width));
}

Head floatHead(Kind kind, Format from, Format to, Rounding rounding = Rounding::NearestEven) {
  return {.kind = kind, .width = widthOf(to), .from = from, .to = to, .rounding = rounding};
}

Term arithmetic(Kind kind, Format format, llvm::ArrayRef<Term> operands) {
  return make(floatHead(kind, format, format), operands);
}

} // namespace

Term Term::constant(llvm::APInt bits) {
  const unsigned width = bits.getBitWidth();
  return {{}, nullptr, 0, width, std::move(bits)};
}

Term Term::constant(unsigned width, uint64_t number) {
  return constant(llvm::APInt(width, number, /*isSigned=*/false, /*implicitTrunc=*/true));
}

Term Term::fromBool(const Truth &condition) {
  return condition.bit;
}

Term Term::opaque(const semantics::Opaque &function, unsigned width,
                  std::initializer_list<Term> operands) {
  return make({.kind = Kind::Opaque, .width = width, .opaque = &function}, operands);
}

bool Term::is(const Term &other) const {
  return graph == other.graph && width == other.width &&
         (isConstant() ? bits == other.bits : node == other.node);
}

Truth::Truth(bool value) : bit(Term::constant(1, value)) {}

// clang-format off
Truth &Truth::operator&=(const Truth &other) { return *this = *this && other; }
Truth &Truth::operator|=(const Truth &other) { return *this = *this || other; }
Truth operator!(const Truth &a) { return Truth(~a.bit); }
Truth operator&&(const Truth &a, const Truth &b) { return Truth(a.bit & b.bit); }
Truth operator||(const Truth &a, const Truth &b) { return Truth(a.bit | b.bit); }
Truth operator==(const Truth &a, const Truth &b) { return a.bit == b.bit; }
Truth operator!=(const Truth &a, const Truth &b) { return a.bit != b.bit; }

Term operator+(const Term &a, const Term &b) { return binary(Kind::Add, a, b); }
Term operator-(const Term &a, const Term &b) { return binary(Kind::Sub, a, b); }
Term operator*(const Term &a, const Term &b) { return binary(Kind::Mul, a, b); }
Term operator&(const Term &a, const Term &b) { return binary(Kind::And, a, b); }
Term operator|(const Term &a, const Term &b) { return binary(Kind::Or, a, b); }
Term operator^(const Term &a, const Term &b) { return binary(Kind::Xor, a, b); }
Term operator-(const Term &a) { return like(a, 0) - a; }
Term operator~(const Term &a) { return make({Kind::Not, a.width}, a); }
Term operator<<(const Term &a, const Term &b) { return shift(Kind::Shl, a, b); }
Term operator>>(const Term &a, const Term &b) { return shift(Kind::LShr, a, b); }
Term ashr(const Term &a, const Term &b) { return shift(Kind::AShr, a, b); }
Truth operator==(const Term &a, const Term &b) { return Truth(make({Kind::Equal}, {a, b})); }
Truth operator!=(const Term &a, const Term &b) { return !(a == b); }
Truth ult(const Term &a, const Term &b) { return Truth(make({Kind::ULess}, {a, b})); }
Truth slt(const Term &a, const Term &b) { return Truth(make({Kind::SLess}, {a, b})); }
Term udiv(const Term &a, const Term &b) { return binary(Kind::UDiv, a, b); }
Term urem(const Term &a, const Term &b) { return binary(Kind::URem, a, b); }
Term sdiv(const Term &a, const Term &b) { return binary(Kind::SDiv, a, b); }
Term srem(const Term &a, const Term &b) { return binary(Kind::SRem, a, b); }
Term countLeadingZeros(const Term &a) { return make({Kind::LeadingZeros, a.width}, a); }
Term countTrailingZeros(const Term &a) { return make({Kind::TrailingZeros, a.width}, a); }
Term reverseBits(const Term &a) { return make({Kind::Reverse, a.width}, a); }
// clang-format on

Truth select(const Truth &condition, const Truth &a, const Truth &b) {
  return Truth(select(condition, a.bit, b.bit));
}
Term select(const Truth &condition, const Term &a, const Term &b) {
  return make({Kind::Select, a.width}, {condition.bit, a, b});
}
Term mulHighUnsigned(const Term &a, const Term &b) {
  return extract(zext(a, 2 * a.width) * zext(b, 2 * a.width), a.width, a.width);
}
Term mulHighSigned(const Term &a, const Term &b) {
  return extract(sext(a, 2 * a.width) * sext(b, 2 * a.width), a.width, a.width);
}
Term extract(const Term &a, unsigned low, unsigned width) {
  return make({Kind::Extract, width, low}, a);
}
Term concat(const Term &high, const Term &low) {
  return make({Kind::Concat, high.width + low.width}, {high, low});
}
Term zext(const Term &a, unsigned width) {
  return width == a.width ? a : concat(Term::constant(width - a.width, 0), a);
}
Term sext(const Term &a, unsigned width) {
  return width == a.width ? a : make({Kind::SExt, width}, a);
}

/// A tree of small sums, so that the count of a value is made of the counts of its halves.
Term popCount(const Term &a) {
  if (a.width == 1)
    return a;
  const unsigned split = std::bit_floor(a.width - 1);
  const auto count = [&](unsigned low, unsigned width) {
    const Term part = truncate(popCount(extract(a, low, width)), std::bit_width(width));
    return zext(part, std::bit_width(a.width));
  };
  return zext(count(0, split) + count(split, a.width - split), a.width);
}

Term floatAdd(Format format, const Term &a, const Term &b) {
  return arithmetic(Kind::FloatAdd, format, {a, b});
}
Term floatMul(Format format, const Term &a, const Term &b) {
  return arithmetic(Kind::FloatMul, format, {a, b});
}
Term floatDiv(Format format, const Term &a, const Term &b) {
  return arithmetic(Kind::FloatDiv, format, {a, b});
}
Term floatFma(Format format, const Term &a, const Term &b, const Term &c) {
  return arithmetic(Kind::FloatFma, format, {a, b, c});
}
Term floatSqrt(Format format, const Term &a) {
  return arithmetic(Kind::FloatSqrt, format, a);
}

/// The node takes a 16-bit exponent within the range beyond which all give one result.
Term floatLdexp(Format format, const Term &a, const Term &exponent) {
  const Term wide = sext(exponent, std::max(exponent.width, 16U));
  const Term limit = like(wide, 4 * exponentBias(format));
  return arithmetic(Kind::FloatLdexp, format, {a, truncate(smax(smin(wide, limit), -limit), 16)});
}

Term roundToIntegral(Format format, const Term &a, Rounding rounding) {
  // Z3 4.8 cannot round a format whose fraction is so short. The result is a bfloat again.
  if (format == Format::BFloat)
    return extract(roundToIntegral(Format::Float, concat(a, like(a, 0)), rounding), 16, 16);
  return make(floatHead(Kind::FloatRound, format, format, rounding), a);
}
Term convertFloat(Format from, Format to, const Term &a, Rounding rounding) {
  return make(floatHead(Kind::FloatConvert, from, to, rounding), a);
}

/// Integers of up to 64 bits take one form, so that an extension makes no other node.
Term integerToFloat(Format format, const Term &a, bool isSigned) {
  Head head = floatHead(Kind::IntegerToFloat, format, format);
  head.isSigned = true;
  return make(head, resize(a, std::max(a.width, 64U) + 1, isSigned));
}

Term floatToInteger(Format format, const Term &a, unsigned width, bool isSigned) {
  return make({.kind = Kind::FloatToInteger, .width = width, .from = format, .isSigned = isSigned},
              a);
}

} // namespace lathe::proof
