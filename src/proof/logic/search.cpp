// Counterexample-guided search for the source's choices.
#include "proof/logic/search.h"

#include "proof/logic/cases.h"

namespace lathe::proof {
namespace {

/// After so many, the quantifier goes to the solver as it is.
constexpr unsigned MostGuesses = 24;
constexpr unsigned MostHints = 32;
constexpr size_t MostPairings = 4096;
/// How many nodes may be evaluated in looking for one guess.
constexpr size_t GuessingWork = 2'000'000;

} // namespace

/// Evaluates the violation for fixed inputs and one guess after another.
class Search::Trial {
public:
  Trial(const Search &search, const Assignment &inputs)
      : claim(search.claim), graph(search.graph), inputs(inputs), fixed(graph, fixedTerms()),
        evaluation(graph, changingTerms()) {
    fixed.run(inputs);
    for (const auto [index, choice] : llvm::enumerate(claim.sourceChoices))
      positions[unknownOf(choice.variable).first] = index;
  }

  /// What else a choice may be: its other value, then each hint. Null if that does not fit.
  const Term *option(size_t index, unsigned number) const {
    const Choice &choice = claim.sourceChoices[index];
    if (number == 0)
      return choice.other ? &*choice.other : nullptr;
    const Term &hint = claim.hints[number - 1];
    return hint.width == choice.variable.width ? &hint : nullptr;
  }

  bool isRepairedBy(const Guess &guess) {
    work += evaluation.size();
    evaluation.run([&](const Unknown &unknown) {
      const auto position = positions.find(unknown.first);
      if (position == positions.end())
        return valueIn(inputs, unknown, graph);
      // A term that is not fixed is older than the choice, and so has its value by now.
      const Term &term = guess[position->second];
      return fixed.contains(term) ? fixed[term] : evaluation[term];
    });
    return !evaluation[claim.violation];
  }

  Assignment assignmentWith(const Guess &guess) {
    isRepairedBy(guess);
    Assignment all = inputs;
    for (const Choice &choice : claim.sourceChoices)
      all[unknownOf(choice.variable)] = evaluation[choice.variable];
    return all;
  }

  bool hasWorkLeft() const { return work < GuessingWork; }
  void renewWork() { work = 0; }

private:
  std::vector<Term> fixedTerms() const {
    std::vector<Term> terms = claim.hints;
    for (const Choice &choice : claim.targetChoices)
      terms.push_back(choice.variable);
    return terms;
  }

  std::vector<Term> changingTerms() const {
    std::vector<Term> terms = {claim.violation.bit};
    for (const Choice &choice : claim.sourceChoices)
      llvm::append_values(terms, choice.variable, choice.usual, choice.other.value_or(Term()));
    return terms;
  }

  const Claim &claim;
  const Graph &graph;
  const Assignment &inputs;
  Evaluation fixed;
  Evaluation evaluation;
  llvm::DenseMap<SymbolId, size_t> positions;
  size_t work = 0;
};

Search::Search(Graph &graph, Solver &solver, Claim stated)
    : graph(graph), solver(solver), claim(std::move(stated)), sampler(graph) {
  const std::vector<NodeId> nodes = graph.reachableFrom({claim.violation.bit, claim.premise.bit});
  const auto isUnused = [&](const Choice &choice) {
    return !std::ranges::binary_search(nodes, choice.variable.node);
  };
  llvm::erase_if(claim.sourceChoices, isUnused);
  llvm::erase_if(claim.targetChoices, isUnused);
  for (const Choice &choice : claim.targetChoices)
    claim.hints.push_back(choice.variable);
  claim.hints.resize(std::min<size_t>(claim.hints.size(), MostHints));

  paired = first = firstGuess();
  premise = under(first, claim.premise);
  unrepaired = under(first, claim.violation);
}

Search::Guess Search::firstGuess() {
  // The target's choices on each subject, last first. The last serves for any that remain.
  const auto keyOf = [](const Term &subject) {
    return std::pair(subject.isConstant() ? ~subject.width : subject.node, subject.bits);
  };
  llvm::DenseMap<std::pair<NodeId, llvm::APInt>, llvm::SmallVector<Term, 1>> open;
  for (const Choice &choice : llvm::reverse(claim.targetChoices))
    open[keyOf(choice.subject)].push_back(choice.variable);

  Guess guess;
  Substitution guessed(graph);
  for (const Choice &choice : claim.sourceChoices) {
    auto &same = open[keyOf(guessed(choice.subject))];
    if (same.empty() || same.back().width != choice.variable.width)
      guess.push_back(choice.usual);
    else
      guess.push_back(same.size() > 1 ? same.pop_back_val() : same.back());
    guessed.replace(choice.variable, guessed(guess.back()));
  }
  return guess;
}

Truth Search::under(const Guess &guess, const Truth &formula) {
  if (guess.empty())
    return formula;
  Substitution guessed(graph);
  for (const auto [choice, term] : llvm::zip(claim.sourceChoices, guess))
    guessed.replace(choice.variable, guessed(term));
  return guessed(formula);
}

/// As a formula over the source's choices alone.
Truth Search::withInputs(const Truth &formula, const Assignment &inputs) {
  Substitution fixed(graph);
  for (const Choice &choice : claim.sourceChoices)
    fixed.replace(choice.variable, choice.variable);
  fixed.ofSymbol = [&](NodeId id, llvm::ArrayRef<Term> operands) {
    const SymbolId symbol = graph[id].index;
    Term value = Term::constant(usualValue(graph.symbol(symbol)));
    const Term argument = operands.empty() ? Term() : operands[0];
    if (argument.isConstant()) {
      const auto *found = inputs.find({symbol, argument.bits});
      return found != inputs.end() ? Term::constant(found->second) : value;
    }
    for (const auto &[unknown, result] : inputs)
      if (unknown.first == symbol)
        value = select(argument == Term::constant(unknown.second), Term::constant(result), value);
    return value;
  };
  return fixed(formula);
}

/// Tries the first guess with one term changed, and with all changed in the same way.
std::optional<Search::Guess> Search::repairByHints(Trial &trial) {
  for (const bool changesAll : {false, true}) {
    for (unsigned option = 0; option <= claim.hints.size(); ++option) {
      Guess guess = first;
      for (size_t index = guess.size(); index-- > 0 && trial.hasWorkLeft();) {
        const Term *term = trial.option(index, option);
        if (term == nullptr)
          continue;
        guess[index] = *term;
        if (trial.isRepairedBy(guess))
          return guess;
        if (!changesAll)
          guess[index] = first[index];
      }
    }
  }
  return std::nullopt;
}

/// The two sides may use an undef value in another order. For one subject at a time, this tries
/// each way in which the source's choices can copy the target's.
std::optional<Search::Guess> Search::repairByPairing(Trial &trial) {
  llvm::MapVector<NodeId, std::pair<std::vector<size_t>, std::vector<Term>>> bySubject;
  for (const auto [index, choice] : llvm::enumerate(claim.sourceChoices))
    if (!choice.subject.isConstant())
      bySubject[choice.subject.node].first.push_back(index);
  for (const Choice &choice : claim.targetChoices)
    if (auto *same = bySubject.find(choice.subject.node);
        !choice.subject.isConstant() && same != bySubject.end())
      same->second.second.push_back(choice.variable);

  for (const auto &[places, options] : llvm::make_second_range(bySubject)) {
    size_t count = options.size() > 1 ? 1 : 0;
    for (size_t place = 0; place < places.size(); ++place)
      count = std::min(count * options.size(), MostPairings);
    Guess guess = paired;
    for (size_t number = 0; number < count && trial.hasWorkLeft(); ++number) {
      for (size_t rest = number; const size_t place : places) {
        guess[place] = options[rest % options.size()];
        rest /= options.size();
      }
      if (trial.isRepairedBy(guess))
        return paired = guess;
    }
  }
  trial.renewWork();
  return std::nullopt;
}

/// A source that branches on undef may do anything, and the choices that show it seldom depend on
/// the inputs.
std::optional<Search::Guess> Search::repairByUndefinedBehavior(const Assignment &inputs) {
  const Answer answer = solver.solveBriefly(!withInputs(claim.premise, inputs));
  if (answer.verdict != Answer::Possible)
    return std::nullopt;
  return constantGuess(answer.model);
}

Search::Guess Search::constantGuess(const Assignment &choices) const {
  Guess guess;
  for (const Choice &choice : claim.sourceChoices) {
    const auto *chosen = choices.find(unknownOf(choice.variable));
    guess.push_back(chosen != choices.end() ? Term::constant(chosen->second)
                                            : like(choice.variable, 0));
  }
  return guess;
}

/// Replaces the chosen values, one at a time, by terms that repair these inputs as well.
Search::Guess Search::generalize(Trial &trial, const Assignment &choices) {
  Guess guess = constantGuess(choices);
  trial.renewWork();
  for (size_t index = 0; index < guess.size(); ++index) {
    const auto tries = [&](const Term *term) {
      if (term == nullptr || !trial.hasWorkLeft())
        return false;
      Term previous = std::exchange(guess[index], *term);
      const bool repairs = trial.isRepairedBy(guess);
      if (!repairs)
        guess[index] = std::move(previous);
      return repairs;
    };
    bool isGeneral = tries(&first[index]);
    for (unsigned option = 0; option <= claim.hints.size() && !isGeneral; ++option)
      isGeneral = tries(trial.option(index, option));
  }
  return guess;
}

std::optional<Finding> Search::repair(const Assignment &inputs) {
  if (claim.sourceChoices.empty())
    return Finding{Finding::Counterexample, inputs};
  Trial trial(*this, inputs);
  std::optional<Guess> guess = repairByUndefinedBehavior(inputs);
  if (!guess || !trial.isRepairedBy(*guess))
    guess = repairByPairing(trial);
  if (!guess)
    guess = repairByHints(trial);
  if (!guess) {
    const Answer answer = solver.solve(!withInputs(claim.violation, inputs));
    if (answer.verdict == Answer::Impossible)
      return Finding{Finding::Counterexample, trial.assignmentWith(first)};
    if (answer.verdict == Answer::Unknown)
      return Finding{Finding::TooHard, {}};
    guess = generalize(trial, answer.model);
  }
  unrepaired &= under(*guess, claim.violation);
  ++guessCount;
  return std::nullopt;
}

std::optional<Finding> Search::examine(const Assignment &inputs) {
  std::optional<Finding> finding = repair(inputs);
  if (!finding || finding->kind != Finding::Counterexample)
    return finding;
  for (unsigned attempt = 0; attempt < 4; ++attempt)
    if (std::optional<Finding> smaller = repair(shrink(graph, unrepaired, inputs)))
      return smaller->kind == Finding::Counterexample ? smaller : finding;
  return finding;
}

Answer::Verdict Search::meetPremise() {
  if (sampler.hasMetPremise() || sampler.find(premise, premise, 16))
    return Answer::Possible;
  Answer answer = solver.solveBriefly(premise);
  if (answer.verdict == Answer::Possible)
    sampler.startFrom(std::move(answer.model));
  return answer.verdict;
}

Finding Search::testWithin(unsigned trials) {
  Finding finding = test(trials);
  if (finding.kind != Finding::None || sampler.hasMetPremise() || meetPremise() != Answer::Possible)
    return finding;
  return test(trials);
}

Finding Search::test(unsigned trials) {
  while (!unrepaired.isFalse()) {
    const std::optional<Assignment> inputs = sampler.find(unrepaired, premise, trials);
    if (!inputs)
      break;
    if (std::optional<Finding> finding = examine(*inputs))
      return std::move(*finding);
    if (guessCount >= MostGuesses)
      return {Finding::TooHard, {}};
  }
  return {};
}

Finding Search::prove() {
  while (guessCount < MostGuesses) {
    const Answer answer = solver.solve(splitIntoCases(solver, premise, unrepaired));
    if (answer.verdict != Answer::Possible)
      return {answer.verdict == Answer::Impossible ? Finding::None : Finding::TooHard, {}};
    Evaluation replay(graph, unrepaired.bit);
    replay.run(answer.model);
    if (!replay[unrepaired])
      return {Finding::NotReplayed, {}};
    if (std::optional<Finding> finding = examine(answer.model))
      return std::move(*finding);
  }

  std::vector<Term> variables;
  variables.reserve(claim.sourceChoices.size());
  for (const Choice &choice : claim.sourceChoices)
    variables.push_back(choice.variable);
  const Answer answer = solver.solve(claim.violation, variables);
  if (answer.verdict != Answer::Possible)
    return {answer.verdict == Answer::Impossible ? Finding::None : Finding::TooHard, {}};
  return examine(answer.model).value_or(Finding{Finding::TooHard, {}});
}

} // namespace lathe::proof
