// The functions that only concrete domains compute.
#include "semantics/gpu_functions.h"

#include "semantics/word_domain.h"

#include <llvm/ADT/APFloat.h>

#include <numbers>

namespace lathe::semantics {
namespace {

/// The arguments that applyOpaque passes.
struct Arguments {
  explicit Arguments(const uint64_t *all) : format(static_cast<Format>(all[0])), bits(all + 1) {}
  Word word(unsigned index) const { return {bits[index], widthOf(format)}; }
  double number(unsigned index) const { return toDouble(format, quiet(format, word(index))); }
  int exponentField(unsigned index) const {
    return static_cast<int>(extract(word(index), fractionBits(format), exponentBits(format)).bits);
  }
  uint64_t round(double result) const { return quiet(format, fromDouble(format, result)).bits; }

  Format format;
  const uint64_t *bits;
};

template <auto Function> uint64_t unary(const uint64_t *all) {
  const Arguments arguments(all);
  return arguments.round(Function(arguments.number(0)));
}

template <auto Function> uint64_t binary(const uint64_t *all) {
  const Arguments arguments(all);
  return arguments.round(Function(arguments.number(0), arguments.number(1)));
}

// Both reduce the argument without error first, so that the zeros are exact.
double sinOfTurns(double turns) {
  double angle = std::remainder(turns, 1.0);
  if (std::fabs(angle) > 0.25)
    angle = std::copysign(0.5, angle) - angle;
  return std::sin(2 * std::numbers::pi * angle);
}
double cosOfTurns(double turns) {
  return sinOfTurns(0.25 - std::fabs(std::remainder(turns, 1.0)));
}

/// The power of two by which v_div_scale and v_div_fmas scale.
int divisionScale(Format format) {
  return format == Format::Double ? 128 : 64;
}

struct DivisionScaling {
  int exponent;
  bool quotientChanges;
};

DivisionScaling divisionScaling(const Arguments &arguments) {
  const Format format = arguments.format;
  const bool isDouble = format == Format::Double;
  const int scale = divisionScale(format);
  const bool ofDenominator = arguments.word(0) == arguments.word(1);
  const bool ofNumerator = arguments.word(0) == arguments.word(2);
  const double denominator = std::fabs(arguments.number(1));
  const double numerator = std::fabs(arguments.number(2));
  const double smallestNormal = toDouble(format, {smallestNormalBits(format), widthOf(format)});
  const bool tinyReciprocal = 1 / denominator < smallestNormal;
  const bool tinyQuotient = numerator / denominator < smallestNormal;

  if (numerator == 0 || denominator == 0)
    return {0, false};
  if (arguments.exponentField(2) - arguments.exponentField(1) >= (isDouble ? 768 : 96))
    return {ofDenominator ? scale : 0, true};
  if (denominator < smallestNormal)
    return {scale, false};
  // The manual scales this denominator up, which would overflow it.
  if (tinyReciprocal && tinyQuotient)
    return {ofDenominator ? -scale : 0, true};
  if (tinyReciprocal)
    return {-scale, false};
  if (tinyQuotient)
    return {ofNumerator ? scale : 0, true};
  return {arguments.exponentField(2) <= (isDouble ? 53 : 23) ? scale : 0, false};
}

uint64_t computeDivScale(const uint64_t *all) {
  const Arguments arguments(all);
  if (arguments.number(1) == 0 || arguments.number(2) == 0)
    return quietNaNBits(arguments.format);
  return arguments.round(std::ldexp(arguments.number(0), divisionScaling(arguments).exponent));
}

uint64_t computeDivScaleFlag(const uint64_t *all) {
  return divisionScaling(Arguments(all)).quotientChanges;
}

/// The manual shows one fixed factor. Undoing v_div_scale takes a step up for a large quotient
/// and a step down for a small one, with one rounding in all.
uint64_t computeDivFmas(const uint64_t *all) {
  using llvm::APFloat;
  const Arguments arguments(all);
  const Format format = arguments.format;
  if (arguments.bits[3] == 0)
    return floatFma(format, arguments.word(0), arguments.word(1), arguments.word(2)).bits;

  bool inexact = false;
  const auto quad = [&](unsigned index) {
    APFloat number(arguments.number(index));
    number.convert(APFloat::IEEEquad(), APFloat::rmTowardZero, &inexact);
    return number;
  };
  APFloat sum = quad(0);
  if ((sum.fusedMultiplyAdd(quad(1), quad(2), APFloat::rmTowardZero) & APFloat::opInexact) != 0)
    sum = APFloat(APFloat::IEEEquad(), sum.bitcastToAPInt() | 1);
  const int direction = arguments.exponentField(2) > exponentBias(format) ? 1 : -1;
  sum = scalbn(sum, direction * divisionScale(format), APFloat::rmTowardZero);
  sum.convert(format == Format::Double ? APFloat::IEEEdouble() : APFloat::IEEEsingle(),
              APFloat::rmNearestTiesToEven, &inexact);
  return sum.bitcastToAPInt().getZExtValue();
}

/// The bit of 2/pi that is worth 2^-(position + 1). The hardware holds 1,200 of them.
unsigned bitOfTwoOverPi(unsigned position) {
  constexpr std::string_view Digits =
      "a2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abdebbc561b7246e3a424"
      "dd2e006492eea09d1921cfe1deb1cb129a73ee88235f52ebb4484e99c7026b45f7e413991d6"
      "39835339f49c845f8bbdf9283b1ff897ffde05980fef2f118b5a0a6d1f6d367ecf27cb09b74"
      "f463f669e5fea2d7527bac7ebe5f17b3d0739f78a5292ea6bfb5fb11f8d5d0856033046fc7b";
  if (position / 4 >= Digits.size())
    return 0;
  const char digit = Digits[position / 4];
  return (digit <= '9' ? digit - '0' : digit - 'a' + 10) >> (3 - position % 4) & 1;
}

uint64_t computeTrigPreop(const uint64_t *all) {
  constexpr int SegmentBits = 53;
  const Arguments arguments(all);
  const int exponent = arguments.exponentField(0);
  const int first =
      static_cast<int>(arguments.bits[1] % 32) * SegmentBits + std::max(exponent - 1077, 0);
  uint64_t segment = 0;
  for (int position = first; position < first + SegmentBits; ++position)
    segment = segment << 1 | bitOfTwoOverPi(position);
  const int scale = (exponent >= 1968 ? 128 : 0) - SegmentBits - first;
  return arguments.round(std::ldexp(static_cast<double>(segment), scale));
}

} // namespace

namespace opaque {
const Opaque Rcp{"rcp", unary<[](double x) { return 1 / x; }>, true};
const Opaque Rsq{"rsq", unary<[](double x) { return 1 / std::sqrt(x); }>, true};
const Opaque Sqrt{"sqrt", unary<[](double x) { return std::sqrt(x); }>, true};
const Opaque Exp2{"exp2", unary<[](double x) { return std::exp2(x); }>, true};
const Opaque Log2{"log2", unary<[](double x) { return std::log2(x); }>, true};
const Opaque SinOfTurns{"sin_of_turns", unary<sinOfTurns>, true};
const Opaque CosOfTurns{"cos_of_turns", unary<cosOfTurns>, true};
const Opaque Exp{"exp", unary<[](double x) { return std::exp(x); }>, true};
const Opaque Exp10{"exp10", unary<[](double x) { return std::pow(10.0, x); }>, true};
const Opaque Log{"log", unary<[](double x) { return std::log(x); }>, true};
const Opaque Log10{"log10", unary<[](double x) { return std::log10(x); }>, true};
const Opaque Pow{"pow", binary<[](double x, double y) { return std::pow(x, y); }>, true};
const Opaque Sin{"sin", unary<[](double x) { return std::sin(x); }>, true};
const Opaque Cos{"cos", unary<[](double x) { return std::cos(x); }>, true};
const Opaque Remainder{"frem", binary<[](double x, double y) { return std::fmod(x, y); }>};
const Opaque DivScale{"div_scale", computeDivScale};
const Opaque DivScaleFlag{"div_scale_flag", computeDivScaleFlag};
const Opaque DivFmas{"div_fmas", computeDivFmas};
const Opaque TrigPreop{"trig_preop", computeTrigPreop};
} // namespace opaque

} // namespace lathe::semantics
