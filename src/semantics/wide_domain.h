// The concrete domain for integers of any width. Its floats are Word's.
#pragma once

#include "semantics/word_domain.h"

#include <llvm/ADT/APInt.h>

namespace lathe::semantics {

struct Wide {
  using Bool = bool;

  llvm::APInt bits;
  unsigned width = 1;

  Wide() = default;
  explicit Wide(llvm::APInt number) : bits(std::move(number)), width(bits.getBitWidth()) {}
  explicit Wide(Word word) : bits(word.width, word.bits), width(word.width) {}

  static Wide constant(unsigned width, uint64_t number);
  static Wide fromBool(bool condition) { return constant(1, condition); }
  static Wide opaque(const Opaque &function, unsigned width, std::initializer_list<Wide> operands);

  /// Only for at most 64 bits.
  Word word() const { return {bits.getZExtValue(), width}; }
};

Wide select(bool condition, const Wide &a, const Wide &b);
Wide operator+(const Wide &a, const Wide &b);
Wide operator-(const Wide &a, const Wide &b);
Wide operator*(const Wide &a, const Wide &b);
Wide operator&(const Wide &a, const Wide &b);
Wide operator|(const Wide &a, const Wide &b);
Wide operator^(const Wide &a, const Wide &b);
Wide operator-(const Wide &a);
Wide operator~(const Wide &a);
Wide operator<<(const Wide &a, const Wide &b);
Wide operator>>(const Wide &a, const Wide &b);
Wide ashr(const Wide &a, const Wide &b);
bool operator==(const Wide &a, const Wide &b);
bool operator!=(const Wide &a, const Wide &b);
bool ult(const Wide &a, const Wide &b);
bool slt(const Wide &a, const Wide &b);
Wide udiv(const Wide &a, const Wide &b);
Wide urem(const Wide &a, const Wide &b);
Wide sdiv(const Wide &a, const Wide &b);
Wide srem(const Wide &a, const Wide &b);
Wide mulHighUnsigned(const Wide &a, const Wide &b);
Wide mulHighSigned(const Wide &a, const Wide &b);
Wide extract(const Wide &a, unsigned low, unsigned width);
Wide concat(const Wide &high, const Wide &low);
Wide zext(const Wide &a, unsigned width);
Wide sext(const Wide &a, unsigned width);
Wide popCount(const Wide &a);
Wide countLeadingZeros(const Wide &a);
Wide countTrailingZeros(const Wide &a);
Wide reverseBits(const Wide &a);

Wide floatAdd(Format format, const Wide &a, const Wide &b);
Wide floatMul(Format format, const Wide &a, const Wide &b);
Wide floatDiv(Format format, const Wide &a, const Wide &b);
Wide floatFma(Format format, const Wide &a, const Wide &b, const Wide &c);
Wide floatSqrt(Format format, const Wide &a);
Wide floatLdexp(Format format, const Wide &a, const Wide &exponent);
Wide roundToIntegral(Format format, const Wide &a, Rounding rounding);
Wide convertFloat(Format from, Format to, const Wide &a, Rounding rounding = Rounding::NearestEven);
Wide integerToFloat(Format format, const Wide &a, bool isSigned);
Wide floatToInteger(Format format, const Wide &a, unsigned width, bool isSigned);

static_assert(Domain<Wide>);

} // namespace lathe::semantics
