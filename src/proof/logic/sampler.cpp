// Which values tests try, and how a found one is made small.
#include "proof/logic/sampler.h"

#include "semantics/word_domain.h"

namespace lathe::proof {
namespace {

using llvm::APInt;

constexpr unsigned PlainTrialPeriod = 4;
/// How many nodes shrinking may evaluate in all.
constexpr size_t ShrinkingWork = 10'000'000;

/// The simplest come first.
llvm::SmallVector<APInt, 16> simplerValues(const Symbol &symbol, const APInt &value) {
  llvm::SmallVector<APInt, 16> values = {usualValue(symbol)};
  const unsigned width = symbol.width;
  if (symbol.format) {
    for (const double number : {1.0, -1.0, 2.0, 0.5, -0.5, -0.0})
      values.emplace_back(width, semantics::fromDouble(*symbol.format, number).bits);
    values.emplace_back(width, infinityBits(*symbol.format));
    values.emplace_back(width, quietNaNBits(*symbol.format));
    return values;
  }
  for (const int number : {0, 1, 2, 3, 4, -1, 8})
    values.push_back(APInt(64, number, true).sextOrTrunc(width));
  if (value.isZero())
    return values;
  values.push_back(APInt::getOneBitSet(width, value.logBase2()));
  for (unsigned kept = 4; kept < width; kept *= 2)
    values.push_back(value.trunc(kept).zext(width));
  return values;
}

} // namespace

APInt Sampler::randomBits(unsigned width) {
  llvm::SmallVector<uint64_t, 2> words(APInt::getNumWords(width));
  std::ranges::generate(words, std::ref(random));
  return {width, words};
}

APInt Sampler::integer(unsigned width) {
  const unsigned position = below(width);
  APInt bits = randomBits(width);
  switch (below(8)) {
  case 0:
    bits &= below(2) == 0 ? 1 : 7;
    break;
  case 1:
    bits = APInt(64, below(width + 2)).zextOrTrunc(width);
    break;
  case 2:
    bits = APInt::getOneBitSet(width, below(2) == 0 ? position : width - 1);
    break;
  case 3:
    bits = APInt::getBitsSet(width, below(2) == 0 ? 0 : below(position + 1), position);
    break;
  case 4:
  case 5:
    bits.lshrInPlace(position);
    break;
  default:
    return bits;
  }
  return below(4) == 0 ? ~bits : bits;
}

APInt Sampler::floatBits(Format format) {
  const unsigned width = widthOf(format);
  const unsigned bias = exponentBias(format);
  const unsigned spread = std::min(bias, 66U);
  const unsigned fields[] = {0,
                             below(2) == 0 ? 2 * bias + 1 : 2 * bias,
                             below(fractionBits(format)),
                             bias - 2 + below(6),
                             bias - 2 + below(6),
                             bias - spread + below(2 * spread),
                             bias + below(spread),
                             below(2 * bias + 1)};
  const APInt field(exponentBits(format), fields[below(std::size(fields))]);
  const unsigned shape = below(4);
  const APInt fraction = shape == 0   ? APInt(fractionBits(format), 0)
                         : shape == 1 ? integer(fractionBits(format))
                                      : randomBits(fractionBits(format));
  APInt bits = field.concat(fraction).zext(width);
  bits.setBitVal(width - 1, below(2) == 0);
  return bits;
}

APInt Sampler::draw(const Symbol &symbol, const Assignment &others) {
  if (symbol.usual && below(std::max<unsigned>(current.size(), 8)) != 0)
    return usualValue(symbol);
  if (!others.empty() && below(8) == 0) {
    const APInt &other = others.begin()[below(others.size())].second;
    if (other.getBitWidth() == symbol.width) {
      const APInt related[] = {other, other, other + 1, other - 1, ~other, -other};
      return related[below(std::size(related))];
    }
  }
  if (symbol.format)
    return floatBits(*symbol.format);
  // An integer is often the bits of a float.
  return symbol.width == 32 && below(8) == 0 ? floatBits(Format::Float) : integer(symbol.width);
}

APInt Sampler::plain(const Symbol &symbol) {
  if (symbol.format)
    return floatBits(*symbol.format);
  return symbol.usual || symbol.width == 8 ? usualValue(symbol)
                                           : APInt(64, below(4)).zextOrTrunc(symbol.width);
}

void Sampler::startFrom(Assignment assignment) {
  current = std::move(assignment);
  metPremise = true;
}

std::optional<Assignment> Sampler::find(const Truth &goal, const Truth &premise, unsigned trials) {
  Evaluation evaluation(graph, {goal.bit, premise.bit});
  Assignment next;
  for (unsigned trial = 0; trial < trials; ++trial) {
    const unsigned oneIn = below(2) == 0 ? 1 : 1 + current.size() / 3;
    // Random indices are out of bounds. From plain ones, later trials move away step by step.
    const bool isPlain = !metPremise && trial % PlainTrialPeriod == PlainTrialPeriod - 1;
    next.clear();
    evaluation.run([&](const Unknown &unknown) {
      if (const auto *known = next.find(unknown); known != next.end())
        return known->second;
      const auto *old = current.find(unknown);
      const bool keeps = old != current.end() && below(oneIn) != 0;
      const Symbol &symbol = graph.symbol(unknown.first);
      APInt value = isPlain ? plain(symbol) : keeps ? old->second : draw(symbol, next);
      next.insert({unknown, value});
      return value;
    });
    if (evaluation[goal])
      return next;
    if (evaluation[premise] || !metPremise)
      std::swap(current, next);
    metPremise |= evaluation[premise];
  }
  return std::nullopt;
}

Assignment shrink(const Graph &graph, const Truth &goal, Assignment assignment) {
  Evaluation evaluation(graph, goal.bit);
  size_t work = 0;
  // One value may be able to shrink only once another has.
  for (unsigned round = 0; round < 2; ++round) {
    for (auto &[unknown, value] : assignment) {
      const APInt found = value;
      for (const APInt &simpler : simplerValues(graph.symbol(unknown.first), found)) {
        if (simpler == found || work > ShrinkingWork)
          break;
        work += evaluation.size();
        value = simpler;
        evaluation.run(assignment);
        if (evaluation[goal])
          break;
        value = found;
      }
    }
  }
  return assignment;
}

} // namespace lathe::proof
