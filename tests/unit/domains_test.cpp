// The value domains against each other: Word against APFloat and Wide, and Terms, both as evaluated
// and as Z3 reads them, against Word.
#include "proof/logic/abstraction.h"
#include "proof/logic/sampler.h"
#include "proof/logic/solver.h"
#include "semantics/wide_domain.h"

#include <gtest/gtest.h>
#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>

namespace lathe::proof {
namespace {

using llvm::APFloat;
using llvm::APInt;
using semantics::Wide;
using semantics::Word;

constexpr Format Formats[] = {Format::Half, Format::BFloat, Format::Float, Format::Double};
constexpr Rounding Roundings[] = {Rounding::NearestEven, Rounding::NearestAway, Rounding::Up,
                                  Rounding::Down, Rounding::TowardZero};

template <typename B> std::vector<B> integerResults(const B &a, const B &b, const B &c) {
  const unsigned width = a.width;
  const B half = extract(a, width / 2, width - width / 2);
  // clang-format off
  return {a + b, a - b, a * b, a & b, a | b, a ^ b, -a, ~a, a << b, a >> b, ashr(a, b),
          a << B::constant(32, 3), a >> zext(b, 64), udiv(a, b), urem(a, b), sdiv(a, b), srem(a, b),
          mulHighUnsigned(a, b), mulHighSigned(a, b), B::fromBool(ult(a, b)),
          B::fromBool(slt(a, b)), select(a == b, b, c), sext(half, width), zext(half, width),
          popCount(a), countLeadingZeros(a), countTrailingZeros(a), reverseBits(a)};
  // clang-format on
}

template <typename B> B withPlainNaN(Format format, const B &a) {
  return select(isNaN(format, a), like(a, quietNaNBits(format)), a);
}

template <typename B>
std::vector<B> floatResults(Format format, const B &a, const B &b, const B &c, const B &integer) {
  std::vector<B> results = {floatAdd(format, a, b),
                            floatMul(format, a, b),
                            floatDiv(format, a, b),
                            floatFma(format, a, b, c),
                            floatFma(format, a, b, floatNegate(floatMul(format, a, b))),
                            floatLdexp(format, a, truncate(integer, 32)),
                            floatLdexp(format, a, truncate(integer, 8)),
                            integerToFloat(format, integer, true),
                            integerToFloat(format, integer, false)};
  for (const Rounding rounding : Roundings)
    results.push_back(roundToIntegral(format, a, rounding));
  results.push_back(floatSqrt(format, a));
  for (B &result : results)
    result = withPlainNaN(format, result);
  for (const Format to : Formats)
    for (const Rounding rounding : {Rounding::NearestEven, Rounding::TowardZero})
      results.push_back(withPlainNaN(to, convertFloat(format, to, a, rounding)));
  for (const unsigned width : {1, 16, 32, 64})
    for (const bool isSigned : {false, true})
      results.push_back(floatToInteger(format, a, width, isSigned));
  return results;
}

const llvm::fltSemantics &semanticsOf(Format format) {
  const llvm::fltSemantics *all[] = {&APFloat::IEEEhalf(), &APFloat::BFloat(),
                                     &APFloat::IEEEsingle(), &APFloat::IEEEdouble()};
  return *all[llvm::to_underlying(format)];
}

/// Has the interface of Word that floatResults needs, but computes with LLVM's soft floats.
struct Soft : Word {
  Soft(Word word) : Word(word) {} // NOLINT(google-explicit-constructor)
  Soft(const APFloat &number) : Word(Wide(number.bitcastToAPInt()).word()) {}
  APFloat as(Format format) const { return {semanticsOf(format), APInt(width, bits)}; }
};

APFloat::roundingMode modeOf(Rounding rounding) {
  constexpr APFloat::roundingMode Modes[] = {
      APFloat::rmNearestTiesToEven, APFloat::rmNearestTiesToAway, APFloat::rmTowardPositive,
      APFloat::rmTowardNegative, APFloat::rmTowardZero};
  return Modes[llvm::to_underlying(rounding)];
}

Soft withPlainNaN(Format format, const Soft &a) {
  return withPlainNaN<Word>(format, a);
}
Soft floatNegate(const Soft &a) {
  return semantics::floatNegate<Word>(a);
}
Soft truncate(const Soft &a, unsigned width) {
  return semantics::truncate<Word>(a, width);
}
Soft floatAdd(Format format, Soft a, Soft b) {
  return a.as(format) + b.as(format);
}
Soft floatMul(Format format, Soft a, Soft b) {
  return a.as(format) * b.as(format);
}
Soft floatDiv(Format format, Soft a, Soft b) {
  return a.as(format) / b.as(format);
}
Soft floatFma(Format format, Soft a, Soft b, Soft c) {
  APFloat result = a.as(format);
  result.fusedMultiplyAdd(b.as(format), c.as(format), APFloat::rmNearestTiesToEven);
  return result;
}
Soft floatLdexp(Format format, Soft a, Soft exponent) {
  return scalbn(a.as(format), exponent.signedValue(), APFloat::rmNearestTiesToEven);
}
Soft integerToFloat(Format format, Soft a, bool isSigned) {
  return integerToFloat(format, Wide(a), isSigned).word();
}
Soft floatToInteger(Format format, Soft a, unsigned width, bool isSigned) {
  return floatToInteger(format, Wide(a), width, isSigned).word();
}
Soft roundToIntegral(Format format, Soft a, Rounding rounding) {
  APFloat result = a.as(format);
  result.roundToIntegral(modeOf(rounding));
  return result;
}
Soft convertFloat(Format from, Format to, Soft a, Rounding rounding) {
  APFloat result = a.as(from);
  bool inexact = false;
  result.convert(semanticsOf(to), modeOf(rounding), &inexact);
  return result;
}

/// Variables, and the values that the sampler draws for them.
class Inputs {
public:
  explicit Inputs(llvm::ArrayRef<Symbol> symbols) {
    for (const Symbol &symbol : symbols) {
      terms.push_back(graph.variable(symbol));
      // True for all values, in a way that the simplifier does not see.
      always &= ult(terms.back(), like(terms.back(), 1)) || terms.back() != 0;
    }
  }

  void draw() {
    values = *sampler.find(always, always, 1);
    words.clear();
    for (const Term &term : terms)
      words.push_back(Wide(values[unknownOf(term)]).word());
  }

  Graph graph;
  Sampler sampler{graph};
  Truth always{true};
  std::vector<Term> terms;
  Assignment values;
  std::vector<Word> words;
};

/// `results` takes the operands in any domain.
template <typename Results> void expectTermsAgree(llvm::ArrayRef<Symbol> symbols, Results results) {
  Inputs inputs(symbols);
  const std::vector<Term> terms = results(inputs.terms);
  Evaluation evaluation(inputs.graph, terms);
  for (unsigned trial = 0; trial < 500; ++trial) {
    inputs.draw();
    evaluation.run(inputs.values);
    // Constant operands take the simplifier's other ways.
    std::vector<Term> mixed = inputs.terms;
    mixed[trial % 3] = Term::constant(evaluation[mixed[trial % 3]]);
    const std::vector<Term> simplified = results(mixed);
    Evaluation other(inputs.graph, simplified);
    other.run(inputs.values);
    for (const auto [index, word] : llvm::enumerate(results(inputs.words))) {
      ASSERT_EQ(evaluation[terms[index]], Wide(word).bits) << "result " << index;
      ASSERT_EQ(other[simplified[index]], Wide(word).bits) << "result " << index;
    }
  }
}

/// Z3 folds constants with other code than it builds circuits with, so the inputs are pinned by
/// two bounds, which it does not propagate.
template <typename Results>
void expectSolverAgrees(llvm::ArrayRef<Symbol> symbols, Results results, unsigned trials) {
  Inputs inputs(symbols);
  Solver solver(100);
  const std::vector<Term> terms = results(inputs.terms);
  for (const auto [index, term] : llvm::enumerate(terms)) {
    for (unsigned trial = 0; trial < trials; ++trial) {
      inputs.draw();
      Truth differs = term != results(inputs.words)[index].bits;
      for (const auto [variable, word] : llvm::zip(inputs.terms, inputs.words))
        differs &=
            ule(variable ^ word.bits, like(variable, 1)) && !testBit(variable ^ word.bits, 0);
      EXPECT_EQ(solver.solve(differs).verdict, Answer::Impossible)
          << "result " << index << " of " << std::hex << inputs.words[0].bits << ", "
          << inputs.words[1].bits << ", " << inputs.words[2].bits << ", "
          << inputs.words.back().bits;
    }
  }
}

const auto OfIntegers = [](const auto &in) { return integerResults(in[0], in[1], in[2]); };

auto ofFloats(Format format) {
  return [=](const auto &in) { return floatResults(format, in[0], in[1], in[2], in[3]); };
}

std::vector<Symbol> floatSymbols(Format format) {
  const Symbol number{widthOf(format), format};
  return {number, number, number, {64}};
}

/// More trials, for a search that is too long for every run.
unsigned solverTrials() {
  const char *trials = std::getenv("LATHE_SOLVER_TRIALS");
  return trials != nullptr ? std::strtoul(trials, nullptr, 10) : 1;
}

TEST(Domains, WordAgreesWithWide) {
  for (unsigned width = 1; width <= 64; ++width) {
    Inputs inputs({{width}, {width}, {width}});
    for (unsigned trial = 0; trial < 300; ++trial) {
      inputs.draw();
      const std::vector<Wide> wide(inputs.words.begin(), inputs.words.end());
      for (const auto [index, word, other] :
           llvm::enumerate(OfIntegers(inputs.words), OfIntegers(wide)))
        ASSERT_EQ(Wide(word).bits, other.bits) << "result " << index << " at width " << width;
    }
  }
}

TEST(Domains, WordAgreesWithSoftFloats) {
  for (const Format format : Formats) {
    Inputs inputs(floatSymbols(format));
    for (unsigned trial = 0; trial < 5000; ++trial) {
      inputs.draw();
      const std::vector<Soft> soft(inputs.words.begin(), inputs.words.end());
      for (const auto [index, word, other] :
           llvm::enumerate(ofFloats(format)(inputs.words), ofFloats(format)(soft)))
        ASSERT_EQ(word.bits, other.bits) << "result " << index << " of " << std::hex << soft[0].bits
                                         << ", " << soft[1].bits << ", " << soft[2].bits;
    }
  }
}

TEST(Domains, TermsAgreeWithWord) {
  for (const unsigned width : {1, 2, 7, 32, 33, 64})
    expectTermsAgree({{width}, {width}, {width}}, OfIntegers);
  for (const Format format : Formats)
    expectTermsAgree(floatSymbols(format), ofFloats(format));
}

TEST(Domains, SignsCanBeTakenOutOfFloatOperations) {
  for (const Format format : Formats) {
    Inputs inputs(floatSymbols(format));
    const auto &in = inputs.terms;
    Truth differs;
    for (const Term &term : {floatAdd(format, in[0], in[1]), floatMul(format, in[0], in[1]),
                             floatDiv(format, in[0], in[1]), floatFma(format, in[0], in[1], in[2])})
      differs |= term !=
                 withPlainOperands(inputs.graph[term.node], llvm::ArrayRef(in).take_front(3), make);
    EXPECT_FALSE(inputs.sampler.find(differs, Truth(true), 20'000));
  }
}

TEST(Domains, SolverAgreesWithWordOnIntegers) {
  for (const unsigned width : {1, 3, 8})
    expectSolverAgrees({{width}, {width}, {width}}, OfIntegers, 2 * solverTrials());
}

TEST(Domains, SolverAgreesWithWordOnFloats) {
  for (const Format format : {Format::Half, Format::BFloat, Format::Float})
    expectSolverAgrees(floatSymbols(format), ofFloats(format), solverTrials());
}

/// Grows formulas at random from few leaves, so that the simplifier's identities apply often.
TEST(Domains, SimplifyingKeepsValues) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  for (unsigned trial = 0; trial < 3000; ++trial) {
    const unsigned width = trial % 2 == 0 ? 1 : 4;
    Inputs inputs({{width}, {width}, {width}});
    inputs.draw();
    std::vector<Term> terms = inputs.terms;
    std::vector<Word> words = inputs.words;
    for (unsigned step = 0; step < 30; ++step) {
      const auto pick = [&] {
        return terms.size() - 1 - random() % std::min<size_t>(terms.size(), 6);
      };
      const size_t i = pick(), j = pick(), k = pick(), kind = random() % 12, number = random();
      const auto grow = [&]<typename B>(std::vector<B> &all) {
        const B a = all[i], b = all[j], c = all[k];
        const B pair = concat(a, b);
        const B rejoined = concat(extract(pair, width, width), extract(pair, 1, width));
        const B options[] = {~a,
                             a & b,
                             a | b,
                             a ^ b,
                             a + number,
                             a + b,
                             a - b,
                             like(a, number),
                             select(a == b, b, c),
                             select(testBit(a, 0), b, c),
                             zext(B::fromBool(zext(a, 8) == number % 32), width),
                             extract(sext(rejoined, 16), number % 12, width)};
        all.push_back(options[kind]);
      };
      grow(terms);
      grow(words);
    }
    Evaluation evaluation(inputs.graph, terms);
    evaluation.run(inputs.values);
    for (const auto [term, word] : llvm::zip(terms, words))
      ASSERT_EQ(evaluation[term].getZExtValue(), word.bits) << "trial " << trial;
  }
}

} // namespace
} // namespace lathe::proof
