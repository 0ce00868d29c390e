// Constants, with a bias to the values at which code goes wrong.
#include "body.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace lathe::random {
namespace {

using llvm::APFloat;
using llvm::APInt;

APInt integerBits(Choices &choices, unsigned width) {
  const unsigned position = choices.below(width);
  switch (choices.below(8)) {
  case 0:
    return APInt::getOneBitSet(width, position);
  case 1:
    return APInt::getLowBitsSet(width, position + 1);
  case 2:
    return APInt::getBitsSetFrom(width, position);
  case 3:
    return APInt::getSignMask(width) - choices.below(2);
  case 4:
    // Around the ends of the inline constants.
    return (APInt(64, choices.below(84)) - 18).sextOrTrunc(width);
  case 5:
    return (APInt(64, choices.below(5)) - 1).sextOrTrunc(width);
  default:
    return APInt(256, {choices.bits(), choices.bits(), choices.bits(), choices.bits()})
        .zextOrTrunc(width)
        .lshr(choices.percent(50) ? position : 0);
  }
}

const llvm::fltSemantics &semanticsOf(Type type) {
  if (type.bits == 16)
    return type.kind == Type::Kind::Half ? APFloat::IEEEhalf() : APFloat::BFloat();
  return type.bits == 32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

APFloat converted(APFloat number, const llvm::fltSemantics &to) {
  bool losesInformation = false;
  number.convert(to, APFloat::rmNearestTiesToEven, &losesInformation);
  return number;
}

APFloat floatNumber(Choices &choices, Type type) {
  const llvm::fltSemantics &semantics = semanticsOf(type);
  if (choices.percent(15))
    return {semantics, integerBits(choices, type.bits)};
  const double magnitude = choices.percent(50)
                               ? choices.among({0.0, 0.5, 1.0, 1.0, 2.0, 4.0, 3.0, 255.0, HUGE_VAL})
                               : choices.below(100000) / 997.0;
  return converted(APFloat(choices.percent(30) ? -magnitude : magnitude), semantics);
}

std::string literal(Choices &choices, Type type) {
  if (type.isInteger())
    return llvm::toString(integerBits(choices, type.bits), 10, true);
  const APFloat number = floatNumber(choices, type);
  const APFloat written = type.bits == 32 ? converted(number, APFloat::IEEEdouble()) : number;
  const char *prefix = type.kind == Type::Kind::Half ? "0xH" : "0xR";
  return (type.bits == 16 ? prefix : "0x") +
         llvm::utohexstr(written.bitcastToAPInt().getZExtValue(), false, type.bits == 16 ? 4 : 16);
}

} // namespace

Value constant(Choices &choices, Type type) {
  if (!type.isVector() || choices.percent(50))
    return splat(type, literal(choices, type));
  std::vector<std::string> lanes(type.lanes);
  for (std::string &lane : lanes)
    lane = fill("$ $", {type.scalar(), literal(choices, type)});
  return {type, '<' + llvm::join(lanes, ", ") + '>'};
}

uint32_t inputWord(Choices &choices) {
  const auto floatBits = [&](Type type) {
    return floatNumber(choices, type).bitcastToAPInt().getZExtValue();
  };
  switch (choices.below(6)) {
  case 0:
    return floatBits(Float);
  case 1:
    return floatBits(Double) >> 32;
  case 2:
    return floatBits(Half) * 0x10001 ^ choices.below(0x1000);
  case 3:
    return choices.bits();
  default:
    return integerBits(choices, 32).getZExtValue();
  }
}

} // namespace lathe::random
