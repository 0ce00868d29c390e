// The symbolic value domain. A meaning that runs on Terms leaves a formula in a Graph, which the
// solver can reason about and which can be evaluated on concrete values.
#pragma once

#include "semantics/floats.h"

#include <llvm/ADT/APInt.h>

namespace lathe::semantics {
/// As a base class, it lets calls find the helpers of domain.h and floats.h.
struct WithHelpers {};
} // namespace lathe::semantics

namespace lathe::proof {

using semantics::Format;
using semantics::Rounding;

class Graph;
struct Truth;
using NodeId = uint32_t;

/// A constant, which needs no graph, or a node of one.
struct Term : semantics::WithHelpers {
  using Bool = Truth;

  Graph *graph = nullptr;
  NodeId node = 0;
  unsigned width = 1;
  /// Of a constant.
  llvm::APInt bits = llvm::APInt();

  static Term constant(llvm::APInt bits);
  static Term constant(unsigned width, uint64_t number);
  static Term fromBool(const Truth &condition);
  static Term opaque(const semantics::Opaque &function, unsigned width,
                     std::initializer_list<Term> operands);

  bool isConstant() const { return graph == nullptr; }
  bool isZero() const { return isConstant() && bits.isZero(); }
  bool isAllOnes() const { return isConstant() && bits.isAllOnes(); }
  /// Whether the two are one and the same formula.
  bool is(const Term &other) const;
};

struct Truth {
  Truth() = default;
  explicit Truth(bool value);
  explicit Truth(Term bit) : bit(std::move(bit)) {}

  bool isTrue() const { return bit.isAllOnes(); }
  bool isFalse() const { return bit.isZero(); }
  Truth &operator&=(const Truth &other);
  Truth &operator|=(const Truth &other);

  Term bit;
};

Truth operator!(const Truth &a);
Truth operator&&(const Truth &a, const Truth &b);
Truth operator||(const Truth &a, const Truth &b);
Truth operator==(const Truth &a, const Truth &b);
Truth operator!=(const Truth &a, const Truth &b);
Truth select(const Truth &condition, const Truth &a, const Truth &b);

Term select(const Truth &condition, const Term &a, const Term &b);
Term operator+(const Term &a, const Term &b);
Term operator-(const Term &a, const Term &b);
Term operator*(const Term &a, const Term &b);
Term operator&(const Term &a, const Term &b);
Term operator|(const Term &a, const Term &b);
Term operator^(const Term &a, const Term &b);
Term operator-(const Term &a);
Term operator~(const Term &a);
Term operator<<(const Term &a, const Term &b);
Term operator>>(const Term &a, const Term &b);
Term ashr(const Term &a, const Term &b);
Truth operator==(const Term &a, const Term &b);
Truth operator!=(const Term &a, const Term &b);
Truth ult(const Term &a, const Term &b);
Truth slt(const Term &a, const Term &b);
Term udiv(const Term &a, const Term &b);
Term urem(const Term &a, const Term &b);
Term sdiv(const Term &a, const Term &b);
Term srem(const Term &a, const Term &b);
Term mulHighUnsigned(const Term &a, const Term &b);
Term mulHighSigned(const Term &a, const Term &b);
Term extract(const Term &a, unsigned low, unsigned width);
Term concat(const Term &high, const Term &low);
Term zext(const Term &a, unsigned width);
Term sext(const Term &a, unsigned width);
Term popCount(const Term &a);
Term countLeadingZeros(const Term &a);
Term countTrailingZeros(const Term &a);
Term reverseBits(const Term &a);

// The NaN that these give is always the positive one without a payload.
Term floatAdd(Format format, const Term &a, const Term &b);
Term floatMul(Format format, const Term &a, const Term &b);
Term floatDiv(Format format, const Term &a, const Term &b);
Term floatFma(Format format, const Term &a, const Term &b, const Term &c);
Term floatSqrt(Format format, const Term &a);
Term floatLdexp(Format format, const Term &a, const Term &exponent);
Term roundToIntegral(Format format, const Term &a, Rounding rounding);
Term convertFloat(Format from, Format to, const Term &a, Rounding rounding = Rounding::NearestEven);
Term integerToFloat(Format format, const Term &a, bool isSigned);
Term floatToInteger(Format format, const Term &a, unsigned width, bool isSigned);

static_assert(semantics::Domain<Term>);

} // namespace lathe::proof
