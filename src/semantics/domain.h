// The value domain over which the meanings of IR operations and machine instructions are written.
//
// A meaning is a `template <Domain B>`. B is a bit vector that knows its width: Word (at most 64
// bits), Wide (any width) or the prover's Term. A meaning may branch on widths and formats, never
// on values: it uses `select`. One that must work on Word never goes past 64 bits.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>

namespace lathe::semantics {

enum class Format : uint8_t { Half, BFloat, Float, Double };

enum class Rounding : uint8_t { NearestEven, NearestAway, Up, Down, TowardZero };

/// A function that only concrete domains compute. The solver knows just that equal arguments give
/// equal results.
struct Opaque {
  static constexpr unsigned MaxArguments = 6;
  const char *name;
  /// Takes the zero-extended arguments.
  uint64_t (*compute)(const uint64_t *arguments);
  /// The hardware's result may be an ulp or so away from the computed one.
  bool isApproximate = false;
};

/// Every operation is total. Both operands have one width, but a shift amount may have any.
template <typename B>
concept IntegerDomain = requires(B a, typename B::Bool c, unsigned width, uint64_t number) {
  { a.width } -> std::convertible_to<unsigned>;
  { B::constant(width, number) } -> std::same_as<B>; // cut or zero-extended to the width
  { B::fromBool(c) } -> std::same_as<B>;             // one bit
  { typename B::Bool(true) };
  { !c || (c && c) || c != c || c == c } -> std::same_as<typename B::Bool>;
  { select(c, a, a) } -> std::same_as<B>;

  { -a + a - a * a } -> std::same_as<B>;
  { (~a & a) | (a ^ a) } -> std::same_as<B>;
  { ashr(a << a >> a, a) } -> std::same_as<B>; // past the width, all bits are shifted out
  { udiv(urem(a, a), a) } -> std::same_as<B>;  // by zero: as in SMT-LIB
  { sdiv(srem(a, a), a) } -> std::same_as<B>;
  { mulHighUnsigned(mulHighSigned(a, a), a) } -> std::same_as<B>;
  { a == a || a != a || ult(a, a) || slt(a, a) } -> std::same_as<typename B::Bool>;

  { extract(a, /*low=*/width, width) } -> std::same_as<B>;
  { concat(/*high=*/a, /*low=*/a) } -> std::same_as<B>;
  { zext(sext(a, width), width) } -> std::same_as<B>;
  // These keep the width. Zero has `width` leading and trailing zeros.
  { popCount(reverseBits(countLeadingZeros(countTrailingZeros(a)))) } -> std::same_as<B>;
};

/// IEEE 754 operations on bits. They keep subnormals, round to nearest even unless told otherwise,
/// and give some quiet NaN for a NaN. floats.h builds compares, classes and the like from bits.
template <typename B>
concept Domain = IntegerDomain<B> && requires(B a, Format format, Rounding rounding, bool isSigned,
                                              unsigned width, const Opaque &function) {
  { floatAdd(format, a, a) } -> std::same_as<B>;
  { floatMul(format, a, a) } -> std::same_as<B>;
  { floatDiv(format, a, a) } -> std::same_as<B>;
  { floatFma(format, a, a, a) } -> std::same_as<B>;
  { floatSqrt(format, a) } -> std::same_as<B>;
  { floatLdexp(format, a, /*signed exponent of any width=*/a) } -> std::same_as<B>;
  { roundToIntegral(format, a, rounding) } -> std::same_as<B>;
  { convertFloat(/*from=*/format, /*to=*/format, a, rounding) } -> std::same_as<B>;
  { integerToFloat(format, a, isSigned) } -> std::same_as<B>;
  // Rounds toward zero and saturates. NaN gives 0.
  { floatToInteger(format, a, width, isSigned) } -> std::same_as<B>;
  // `function` must outlive the result.
  { B::opaque(function, width, {a, a}) } -> std::same_as<B>;
};

/// What overloads below ask for, since they take part in checking Domain itself.
template <typename B>
concept BitVector = requires { typename B::Bool; };

template <BitVector B> using Bool = typename B::Bool;

#define LATHE_INLINE [[gnu::always_inline]] inline

/// A constant as wide as `a`.
template <BitVector B> LATHE_INLINE B like(const B &a, uint64_t number) {
  return B::constant(a.width, number);
}
template <BitVector B> LATHE_INLINE B allOnes(unsigned width) {
  return ~B::constant(width, 0);
}
template <BitVector B> LATHE_INLINE B signedMax(unsigned width) {
  return allOnes<B>(width) >> B::constant(1, 1);
}
template <BitVector B> LATHE_INLINE B signedMin(unsigned width) {
  return ~signedMax<B>(width);
}

// A plain number may stand on the right of an operator.
#define LATHE_WITH_NUMBER(op)                                                                      \
  template <BitVector B> LATHE_INLINE auto operator op(const B &a, uint64_t number) {              \
    return a op like(a, number);                                                                   \
  }
LATHE_WITH_NUMBER(+)
LATHE_WITH_NUMBER(-)
LATHE_WITH_NUMBER(*)
LATHE_WITH_NUMBER(&)
LATHE_WITH_NUMBER(|)
LATHE_WITH_NUMBER(^)
LATHE_WITH_NUMBER(==)
LATHE_WITH_NUMBER(!=)
#undef LATHE_WITH_NUMBER

template <BitVector B> LATHE_INLINE B operator<<(const B &a, unsigned amount) {
  return a << B::constant(32, amount);
}
template <BitVector B> LATHE_INLINE B operator>>(const B &a, unsigned amount) {
  return a >> B::constant(32, amount);
}
template <BitVector B> LATHE_INLINE B ashr(const B &a, unsigned amount) {
  return ashr(a, B::constant(32, amount));
}

template <BitVector B> LATHE_INLINE Bool<B> ule(const B &a, const B &b) {
  return !ult(b, a);
}
template <BitVector B> LATHE_INLINE Bool<B> ugt(const B &a, const B &b) {
  return ult(b, a);
}
template <BitVector B> LATHE_INLINE Bool<B> uge(const B &a, const B &b) {
  return !ult(a, b);
}
template <BitVector B> LATHE_INLINE Bool<B> sle(const B &a, const B &b) {
  return !slt(b, a);
}
template <BitVector B> LATHE_INLINE Bool<B> sgt(const B &a, const B &b) {
  return slt(b, a);
}
template <BitVector B> LATHE_INLINE Bool<B> sge(const B &a, const B &b) {
  return !slt(a, b);
}

template <BitVector B> LATHE_INLINE Bool<B> testBit(const B &a, unsigned index) {
  return extract(a, index, 1) == 1;
}
template <BitVector B> LATHE_INLINE Bool<B> signBit(const B &a) {
  return testBit(a, a.width - 1);
}
template <BitVector B> LATHE_INLINE B truncate(const B &a, unsigned width) {
  return extract(a, 0, width);
}
/// Truncates or extends.
template <BitVector B> LATHE_INLINE B resize(const B &a, unsigned width, bool isSigned = false) {
  if (width <= a.width)
    return truncate(a, width);
  return isSigned ? sext(a, width) : zext(a, width);
}

template <BitVector B> LATHE_INLINE B umin(const B &a, const B &b) {
  return select(ult(a, b), a, b);
}
template <BitVector B> LATHE_INLINE B umax(const B &a, const B &b) {
  return select(ult(a, b), b, a);
}
template <BitVector B> LATHE_INLINE B smin(const B &a, const B &b) {
  return select(slt(a, b), a, b);
}
template <BitVector B> LATHE_INLINE B smax(const B &a, const B &b) {
  return select(slt(a, b), b, a);
}
template <BitVector B> LATHE_INLINE B absolute(const B &a) {
  return select(signBit(a), -a, a);
}

template <BitVector B> LATHE_INLINE Bool<B> addOverflowsUnsigned(const B &a, const B &b) {
  return ult(a + b, a);
}
template <BitVector B> LATHE_INLINE Bool<B> addOverflowsSigned(const B &a, const B &b) {
  return signBit(~(a ^ b) & (a ^ (a + b)));
}
template <BitVector B> LATHE_INLINE Bool<B> subOverflowsSigned(const B &a, const B &b) {
  return signBit((a ^ b) & (a ^ (a - b)));
}
template <BitVector B> LATHE_INLINE Bool<B> mulOverflowsUnsigned(const B &a, const B &b) {
  return mulHighUnsigned(a, b) != 0;
}
template <BitVector B> LATHE_INLINE Bool<B> mulOverflowsSigned(const B &a, const B &b) {
  return mulHighSigned(a, b) != ashr(a * b, a.width - 1);
}

} // namespace lathe::semantics
