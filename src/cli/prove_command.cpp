// lathe prove: checks files of rules, or lathe's own.
#include "cli/commands.h"
#include "cli/prover_module.h"

#include <llvm/Support/FormatVariadic.h>

namespace lathe::cli {

llvm::Expected<int> proveCommand(const llvm::opt::ArgList &flags) {
  using enum proof::Verdict;
  proof::RuleOptions options{.names = flags.getAllArgValues(OPT_rule)};
  for (const auto &[flag, count] :
       {std::pair(OPT_effort, &options.effort), std::pair(OPT_trials, &options.trials),
        std::pair(OPT_widest, &options.widest), std::pair(OPT_jobs, &options.threads)})
    if (llvm::Error error = readCount(flags, flag, *count))
      return error;

  auto files = readSourceFiles(flags.getAllArgValues(OPT_INPUT));
  if (!files)
    return files.takeError();
  llvm::Expected<const proof::Prover &> prover = loadProver();
  if (!prover)
    return prover.takeError();

  Tally tally;
  const bool isVerbose = flags.hasArg(OPT_verbose);
  const std::string error = prover->proveRules(*files, options, [&](const proof::RuleReport &rule) {
    tally.add(rule.verdict);
    if (rule.verdict != Refuted && rule.verdict != Undecided && !isVerbose)
      return;
    llvm::outs() << rule.place << ": " << rule.name << ": " << nameOf(rule.verdict);
    if (isVerbose)
      llvm::outs() << llvm::formatv(" in {0:f2} s", rule.seconds);
    llvm::outs() << (rule.detail.empty() ? "" : ": ") << rule.detail << '\n';
    llvm::outs().flush();
  });
  if (!error.empty())
    return llvm::createStringError(error);
  llvm::outs() << tally.summary({Proved, Bounded, Tested, Refuted, Undecided}) << '\n';
  return tally.exitStatus();
}

} // namespace lathe::cli
