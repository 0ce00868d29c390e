// The way into the prover. It is a shared module with its own copy of LLVM's libraries, so that a
// compilation never loads Z3. Only plain data may cross: an llvm::Error may not.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace lathe::proof {

enum class Verdict : uint8_t { Proved, Bounded, Tested, Refuted, Undecided };

struct SourceFile {
  std::string name;
  std::string text;
};

struct RuleOptions {
  /// The solver's limit for one question, in millions of its steps.
  unsigned effort = 20;
  /// The widest integers to give the solver in a rule for many widths. Wider ones are tested.
  unsigned widest = 64;
  /// How many inputs a rule is tested on in place of a proof.
  unsigned trials = 100'000;
  /// 0 for all cores.
  unsigned threads = 0;
  /// If not empty, only the rules with these names, and the rows of their tables.
  std::vector<std::string> names;
};

struct RuleReport {
  std::string name;
  /// file:line:column
  std::string place;
  Verdict verdict = Verdict::Undecided;
  /// The counterexample, or why the rule is not proved. It may have several lines.
  std::string detail;
  double seconds = 0;
};

class Prover {
public:
  /// Checks the rules of `files`, or lathe's own if there are none, and reports them in order.
  /// Gives the error if a file is not well formed, and then reports nothing.
  virtual std::string proveRules(const std::vector<SourceFile> &files, const RuleOptions &options,
                                 const std::function<void(const RuleReport &)> &report) const = 0;

protected:
  ~Prover() = default;
};

} // namespace lathe::proof

/// The module's one symbol.
extern "C" [[gnu::visibility("default")]] const lathe::proof::Prover *latheProver();
