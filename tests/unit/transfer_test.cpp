// The transfer functions of value tracking and of demanded bits, against the meanings that the
// interpreter runs: exhaustively at small widths, and on seeded samples at large ones.
#include "analysis/demanded_bits.h"
#include "analysis/predicates.h"
#include "analysis/wide_bits.h"
#include "semantics/evaluate.h"

#include <gtest/gtest.h>

#include <random>

namespace lathe::analysis {
namespace {

using namespace ir;
using Numbers = llvm::SmallVector<uint64_t, 3>;
using Transfer = llvm::function_ref<Fact(const Value &, llvm::ArrayRef<Fact>)>;

struct Form {
  Value value;
  llvm::SmallVector<unsigned, 3> operandBits;

  std::string name() const {
    return std::string(nameOf(value.op)) + " i" + std::to_string(operandBits.back()) + " to i" +
           std::to_string(value.type.bits) + ", flags " + std::to_string(value.flags) +
           ", detail " + std::to_string(value.detail);
  }

  /// Nothing for poison and for undefined behaviour.
  std::optional<uint64_t> run(llvm::ArrayRef<uint64_t> numbers, unsigned moreFlags = 0) const {
    llvm::SmallVector<semantics::Lane<semantics::Word>, 3> lanes;
    for (const auto [number, bits] : llvm::zip(numbers, operandBits))
      lanes.push_back({{number, bits}});
    const auto outcome =
        semantics::evaluate({value.op, value.type, Type::integer(operandBits[0]),
                             static_cast<uint16_t>(value.flags | moreFlags), value.detail},
                            lanes);
    if (outcome.poison || outcome.undefinedBehavior)
      return std::nullopt;
    return outcome.bits.bits;
  }
};

std::vector<Form> formsAt(unsigned bits) {
  using enum Op;
  std::vector<Form> forms;
  const auto add = [&](std::initializer_list<Op> ops, unsigned resultBits,
                       const llvm::SmallVector<unsigned, 3> &operands, uint16_t flags = 0,
                       uint64_t detail = 0) {
    for (const Op op : ops)
      forms.push_back(
          {{.op = op, .flags = flags, .type = Type::integer(resultBits), .detail = detail},
           operands});
  };
  for (uint16_t flags = 0; flags <= (flag::NoUnsignedWrap | flag::NoSignedWrap); ++flags) {
    add({Add, Sub, Mul, Shl}, bits, {bits, bits}, flags);
    for (const unsigned narrow : {1U, bits / 2, bits - 1})
      if (narrow != 0 && narrow < bits)
        add({Trunc}, narrow, {bits}, flags);
  }
  add({UDiv, SDiv, URem, SRem, And, Or, Xor, LShr, AShr, SMin, SMax, UMin, UMax, UAddSat, SAddSat,
       USubSat, SSubSat, UMulHigh, SMulHigh},
      bits, {bits, bits});
  add({UAddOverflow, SAddOverflow, USubOverflow, SSubOverflow, UMulOverflow, SMulOverflow}, 1,
      {bits, bits});
  for (uint64_t predicate = 0; predicate <= static_cast<uint64_t>(IntPredicate::Sle); ++predicate)
    add({ICmp}, 1, {bits, bits}, 0, predicate);
  add({UCmp, SCmp}, 2, {bits, bits});
  add({Abs, Ctlz, Cttz}, bits, {bits, 1});
  add({Ctpop, BitReverse}, bits, {bits});
  add({Select}, bits, {1, bits, bits});
  add({FShl, FShr}, bits, {bits, bits, bits});
  for (const unsigned wide : {bits + 1, 64U}) {
    if (bits < 64) {
      add({ZExt, SExt}, wide, {bits});
      add({ZExt}, wide, {bits}, flag::NonNegative);
    }
  }
  if (bits % 16 == 0)
    add({BSwap}, bits, {bits});
  if (bits == 32) {
    add({MulU24, MulI24}, 32, {32, 32});
    add({UBfe, SBfe}, 32, {32, 32, 32});
    add({Pair}, 64, {32, 32});
    add({Low, High}, 32, {64});
  }
  return forms;
}

/// A fact, and some or all of the numbers that it allows.
struct Sample {
  Fact fact;
  llvm::SmallVector<uint64_t, 16> members;
};

/// The best fact for each set of numbers, and each that bits or a range alone give.
std::vector<Sample> allSamples(unsigned bits) {
  const uint64_t count = uint64_t{1} << bits;
  std::vector<Sample> samples;
  const auto add = [&](const Fact &fact) {
    if (llvm::any_of(samples, [&](const Sample &known) { return known.fact == fact; }))
      return;
    Sample &sample = samples.emplace_back(Sample{fact});
    for (uint64_t number = 0; number < count; ++number)
      if (fact.contains(number))
        sample.members.push_back(number);
  };
  for (uint64_t set = 1; set < uint64_t{1} << count; ++set) {
    Fact fact = Fact::constant(bits, std::countr_zero(set));
    for (uint64_t number = 0; number < count; ++number)
      if ((set >> number & 1) != 0)
        fact = fact.join(Fact::constant(bits, number));
    add(fact);
  }
  for (uint64_t a = 0; a < count; ++a) {
    for (uint64_t b = 0; b < count; ++b) {
      add(Fact::fromBits(bits, a & ~b, b));
      add(Fact::fromRange(bits, a, a + b));
    }
  }
  return samples;
}

uint64_t randomNumber(std::mt19937_64 &random, unsigned bits) {
  const uint64_t edges[] = {0, uint64_t{1} << (bits - 1), uint64_t{1} << random() % bits, random()};
  const uint64_t distance = random() >> (random() % 2 == 0 ? 61 : random() % 64);
  return (edges[random() % 4] + (random() % 2 == 0 ? distance : -distance)) & Fact::maskOf(bits);
}

Sample randomSample(std::mt19937_64 &random, unsigned bits) {
  Sample sample{Fact::constant(bits, randomNumber(random, bits))};
  sample.members.push_back(sample.fact.umin);
  for (uint64_t more = random() % 3; more != 0; --more) {
    sample.members.push_back(randomNumber(random, bits));
    sample.fact = sample.fact.join(Fact::constant(bits, sample.members.back()));
  }
  for (const uint64_t bound : {sample.fact.umin, sample.fact.umax, sample.fact.ones})
    if (sample.fact.contains(bound))
      sample.members.push_back(bound);
  return sample;
}

/// Calls `visit` with each way to choose a position below each of `sizes`.
template <typename Visit> void forEachChoice(llvm::ArrayRef<uint64_t> sizes, Visit visit) {
  Numbers choice(sizes.size());
  for (size_t carried = 0; carried != sizes.size();) {
    visit(choice);
    for (carried = 0; carried < sizes.size() && ++choice[carried] == sizes[carried]; ++carried)
      choice[carried] = 0;
  }
}

/// Whether the result's fact, and the flags said to be safe, hold for all members of `operands`.
bool holdsFor(const Form &form, llvm::ArrayRef<const Sample *> operands, Transfer apply) {
  llvm::SmallVector<Fact, 3> facts;
  Numbers sizes;
  for (const Sample *sample : operands) {
    facts.push_back(sample->fact);
    sizes.push_back(sample->members.size());
  }
  const Fact result = apply(form.value, facts);
  const uint16_t flags = provenFlags(form.value.op, facts.front(), facts.back());
  if (flags == 0 && result == Fact::unknown(result.bits))
    return true;
  bool holds = true;
  forEachChoice(sizes, [&](Numbers numbers) {
    for (const auto [number, sample] : llvm::zip(numbers, operands))
      number = sample->members[number];
    if (const auto value = form.run(numbers))
      holds &= result.contains(*value) && (flags == 0 || form.run(numbers, flags));
  });
  return holds;
}

bool holdsForAll(const Form &form, llvm::ArrayRef<std::vector<Sample>> byWidth, Transfer apply) {
  Numbers sizes;
  for (const unsigned bits : form.operandBits)
    sizes.push_back(byWidth[bits].size());
  bool holds = true;
  forEachChoice(sizes, [&](const Numbers &choice) {
    llvm::SmallVector<const Sample *, 3> operands;
    for (const auto [index, bits] : llvm::zip(choice, form.operandBits))
      operands.push_back(&byWidth[bits][index]);
    holds = holds && holdsFor(form, operands, apply);
  });
  return holds;
}

/// By width.
llvm::ArrayRef<std::vector<Sample>> smallSamples() {
  static const std::vector<Sample> Samples[] = {{}, allSamples(1), allSamples(2), allSamples(3)};
  return Samples;
}

constexpr unsigned LargeWidths[] = {4, 5, 8, 16, 31, 32, 33, 63, 64};

TEST(Transfer, HoldsAtSmallWidths) {
  for (unsigned bits = 1; bits <= 3; ++bits)
    for (const Form &form : formsAt(bits))
      // Three operands of three bits are too many cases.
      if (bits < 3 || form.operandBits.size() < 3)
        EXPECT_TRUE(holdsForAll(form, smallSamples(), transfer)) << form.name();
}

TEST(Transfer, HoldsAtLargeWidths) {
  std::mt19937_64 random(1);
  for (const unsigned bits : LargeWidths) {
    for (const Form &form : formsAt(bits)) {
      for (unsigned round = 0; round < 400; ++round) {
        llvm::SmallVector<Sample, 3> samples;
        for (const unsigned operandBits : form.operandBits)
          samples.push_back(randomSample(random, operandBits));
        const auto operands = llvm::to_vector(llvm::make_pointer_range(std::as_const(samples)));
        ASSERT_TRUE(holdsFor(form, operands, transfer)) << form.name() << ", round " << round;
      }
    }
  }
}

TEST(Transfer, OfWideIntegersHoldsAtSmallWidths) {
  const auto byBits = [](const Value &value, llvm::ArrayRef<Fact> operands) {
    const auto bitsOf = [](const Fact &fact) {
      llvm::KnownBits known(fact.bits);
      known.Zero = fact.zeros;
      known.One = fact.ones;
      return known;
    };
    const llvm::KnownBits known = transferBits(value.op, bitsOf(operands[0]), bitsOf(operands[1]));
    return Fact::fromBits(value.type.bits, known.Zero.getZExtValue(), known.One.getZExtValue());
  };
  for (unsigned bits = 1; bits <= 3; ++bits) {
    for (const Op op : WideOperations) {
      const Form form{{.op = op, .type = Type::integer(bits)}, {bits, bits}};
      EXPECT_TRUE(holdsForAll(form, smallSamples(), byBits)) << form.name();
    }
  }
}

TEST(Transfer, TheCheckFindsAFault) {
  const auto assumesNoWrap = [](Value value, llvm::ArrayRef<Fact> operands) {
    value.flags = flag::NoUnsignedWrap;
    return transfer(value, operands);
  };
  const Form sum{{.op = Op::Add, .type = Type::integer(2)}, {2, 2}};
  EXPECT_FALSE(holdsForAll(sum, smallSamples(), assumesNoWrap));
}

TEST(Transfer, IsSharp) {
  const Fact small = Fact::fromRange(32, 1, 10);
  const auto apply = [](Op op, const Fact &a, uint64_t b) {
    return transfer({.op = op, .type = I32}, {a, Fact::constant(32, b)});
  };
  EXPECT_EQ(apply(Op::Add, small, 5), Fact::fromRange(32, 6, 15));
  EXPECT_EQ(apply(Op::Sub, small, 5), Fact::fromRange(32, -4, 5));
  EXPECT_EQ(apply(Op::Mul, small, 12).trailingZeros(), 2U);
  EXPECT_EQ(apply(Op::URem, Fact::unknown(32), 7), Fact::fromRange(32, 0, 6));
  EXPECT_EQ(apply(Op::AShr, Fact::unknown(32), 24).signedWidth(), 8U);
}

TEST(Fact, RangesAndBitsKeepTheirMembers) {
  for (unsigned bits = 1; bits <= 4; ++bits) {
    const uint64_t count = uint64_t{1} << bits;
    forEachChoice({count, count, count}, [&](const Numbers &choice) {
      const auto [a, b, c] = std::tie(choice[0], choice[1], choice[2]);
      EXPECT_TRUE(Fact::fromBits(bits, a & ~c, b & c).contains(c));
      EXPECT_TRUE(Fact::fromRange(bits, Int128{c} - a, c + b).contains(c));
    });
  }
}

TEST(Fact, ConditionsKeepWhatSatisfiesThem) {
  for (unsigned bits = 1; bits <= 3; ++bits) {
    const std::vector<Sample> &samples = smallSamples()[bits];
    forEachChoice({samples.size(), samples.size(), 10}, [&](const Numbers &choice) {
      const auto predicate = static_cast<IntPredicate>(choice[2]);
      const Fact sharper = samples[choice[0]].fact.where(predicate, samples[choice[1]].fact);
      for (const uint64_t left : samples[choice[0]].members)
        for (const uint64_t right : samples[choice[1]].members)
          if (!sharper.contains(left))
            ASSERT_FALSE(holds(predicate, llvm::APInt(bits, left), llvm::APInt(bits, right)));
    });
  }
}

/// Flipping an operand's bits that are not demanded must leave the demanded ones of the result.
bool ignoresUndemanded(const Form &form, Numbers numbers, uint64_t demanded, uint64_t noise,
                       bool knowsLast) {
  const unsigned lastBits = form.operandBits.back();
  const Fact last = knowsLast ? Fact::constant(lastBits, numbers.back()) : Fact::unknown(lastBits);
  const auto before = form.run(numbers);
  for (const auto [index, bits] : llvm::enumerate(form.operandBits))
    if (!knowsLast || index + 1 != numbers.size())
      numbers[index] ^=
          noise & Fact::maskOf(bits) & ~demandedBits(form.value, index, bits, demanded, last);
  const auto after = form.run(numbers);
  return !before || (after && ((*before ^ *after) & demanded) == 0);
}

TEST(DemandedBits, HoldAtSmallWidths) {
  for (unsigned bits = 1; bits <= 3; ++bits) {
    for (const Form &form : formsAt(bits)) {
      if (form.value.flags != 0 || form.value.type.bits == 64)
        continue;
      Numbers sizes{uint64_t{1} << form.value.type.bits, uint64_t{1} << bits, 2};
      for (const unsigned operandBits : form.operandBits)
        sizes.push_back(uint64_t{1} << operandBits);
      bool holds = true;
      forEachChoice(sizes, [&](const Numbers &choice) {
        holds &= ignoresUndemanded(form, Numbers(llvm::drop_begin(choice, 3)), choice[0], choice[1],
                                   choice[2] != 0);
      });
      EXPECT_TRUE(holds) << form.name();
    }
  }
}

TEST(DemandedBits, HoldAtLargeWidths) {
  std::mt19937_64 random(2);
  for (const unsigned bits : LargeWidths) {
    for (const Form &form : formsAt(bits)) {
      for (unsigned round = 0; round < 200 && form.value.flags == 0; ++round) {
        Numbers numbers;
        for (const unsigned operandBits : form.operandBits)
          numbers.push_back(randomNumber(random, operandBits));
        const uint64_t demanded = randomNumber(random, form.value.type.bits);
        ASSERT_TRUE(ignoresUndemanded(form, numbers, demanded, random(), round % 2 == 0))
            << form.name();
      }
    }
  }
}

} // namespace
} // namespace lathe::analysis
