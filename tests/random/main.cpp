// lathe-random-kernels: compares the interpreter with compiled code on seeded random kernels.
// docs/testing.md describes it.
#include "isa/target.h"
#include "shrink.h"
#include "writer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

namespace lathe::random {
namespace {

namespace cl = llvm::cl;

cl::OptionCategory category("Options");
cl::opt<std::string> cpu("mcpu", cl::desc("The GPU"), cl::init("gfx1100"), cl::cat(category));
cl::opt<std::string> attributes("mattr", cl::desc("Its features"), cl::cat(category));
cl::opt<uint64_t> firstSeed("seed", cl::desc("The first seed"), cl::cat(category));
cl::opt<uint64_t> count("count", cl::desc("How many kernels"), cl::init(100), cl::cat(category));
cl::opt<unsigned> maxFailures("max-failures", cl::desc("Stop after this many"), cl::init(20),
                              cl::cat(category));
cl::list<std::string> without("without", cl::desc("Leave these features out of the kernels"),
                              cl::CommaSeparated, cl::cat(category));
cl::opt<std::string> folder("save", cl::desc("Shrink a failure of each kind into this folder"),
                            cl::cat(category));
cl::opt<bool> prints("print", cl::desc("Print the kernels and do not run them"), cl::cat(category));

/// Each level, one of them with few registers and one with the compiler's own checks.
std::vector<Build> buildsFor(uint64_t seed, const Kernel &kernel) {
  const Omissions none;
  Choices choices(~seed, none);
  std::vector<Build> builds = {{.level = 0}, {.level = 2}, {.level = choices.among({0U, 2U, 2U})}};
  builds.back().scalarRegisters = choices.among({0, 16, 16, 21, 32});
  // Spilled scalars take lanes of vector registers.
  builds.back().vectorRegisters = choices.among({16, 16, 19, 24, 40}) + kernel.variableBytes / 256;
  builds[1].level = choices.among({1, 2, 2, 2, 3});
  builds[choices.below(builds.size())].verifies = true;
  return builds;
}

llvm::Expected<Features> allowedFeatures() {
  Features allowed = Features().set();
  for (const std::string &name : without) {
    const auto *found = llvm::find(FeatureNames, name);
    if (found == std::end(FeatureNames))
      return llvm::createStringError("unknown feature '" + name + "' (known: " +
                                     llvm::join(llvm::ArrayRef(FeatureNames), ", ") + ")");
    allowed.reset(found - std::begin(FeatureNames));
  }
  return allowed;
}

llvm::Error save(uint64_t seed, const std::string &test) {
  if (const std::error_code code = llvm::sys::fs::create_directories(folder))
    return llvm::createFileError(folder, code);
  const std::string path = fill("$/$-$.ll", {folder.getValue(), cpu.getValue(), seed});
  llvm::outs() << "  shrunk to " << path << '\n';
  return llvm::writeToOutput(path, [&](llvm::raw_ostream &out) {
    out << test;
    return llvm::Error::success();
  });
}

/// Gives the number of kernels that failed.
llvm::Expected<unsigned> runAll() {
  const Gpu gpu{cpu, attributes};
  if (auto target = isa::findTarget(cpu, attributes); !target)
    return target.takeError();
  llvm::Expected<Features> allowed = allowedFeatures();
  if (!allowed)
    return allowed.takeError();

  llvm::StringSet<> kinds;
  unsigned failures = 0;
  uint64_t seed = firstSeed;
  for (; seed - firstSeed < count && failures < maxFailures; ++seed) {
    const Kernel kernel = generateKernel(seed, *allowed, Omissions());
    const std::vector<Build> builds = buildsFor(seed, kernel);
    if (prints) {
      llvm::outs() << asTest(kernel, gpu, builds.back());
      continue;
    }
    const std::optional<Failure> failure = tryKernel(kernel, gpu, builds);
    if (!failure)
      continue;
    ++failures;
    const Build &build = builds[failure->build];
    llvm::outs() << fill(
        "seed $, -O$$: $\n",
        {seed, build.level, build.vectorRegisters != 0 ? ", few registers" : "", failure->message});
    const std::string kind = kindOf(failure->message);
    if (!folder.empty() && kinds.insert(kind).second)
      if (auto error = save(seed, asTest(shrink(seed, *allowed, gpu, build, kind), gpu, build)))
        return error;
    llvm::outs().flush();
  }
  if (!prints)
    llvm::outs() << fill("$: $ kernels, $ failed\n", {gpu.cpu, seed - firstSeed, failures});
  return failures;
}

} // namespace
} // namespace lathe::random

int main(int argc, char **argv) {
  llvm::cl::HideUnrelatedOptions(lathe::random::category);
  llvm::cl::ParseCommandLineOptions(argc, argv, "Tests lathe with random kernels\n");
  return llvm::ExitOnError("error: ", 2)(lathe::random::runAll()) == 0 ? 0 : 1;
}
