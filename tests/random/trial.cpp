#include "trial.h"

#include "driver/compile.h"
#include "run/emulator.h"
#include "run/interpreter.h"
#include "writer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lathe::random {
namespace {

constexpr rlim_t MaxSeconds = 20;
constexpr uint64_t MaxSteps = 20'000'000;

std::string moduleText(const Kernel &kernel, const Build &build) {
  return kernel.text +
         fill(R"(attributes #0 = { "amdgpu-flat-work-group-size"="1,128" "amdgpu-num-sgpr"="$")"
              R"( "amdgpu-num-vgpr"="$" })"
              "\n",
              {build.scalarRegisters, build.vectorRegisters});
}

template <typename Item> llvm::ArrayRef<uint8_t> bytesOf(const Item *items, size_t bytes) {
  return {reinterpret_cast<const uint8_t *>(items), bytes};
}

class Trial {
public:
  Trial(const Kernel &kernel, const Gpu &gpu) : kernel(kernel), gpu(gpu) {
    output = initial.allocate("arg0", kernel.outputBytes);
    const uint64_t input =
        initial.allocate("arg1", bytesOf(kernel.input.data(), 4 * kernel.input.size()));
    initial.protect(input);
    launch.group = launch.grid = kernel.group;
    launch.grid[0] *= kernel.groups;
    launch.dimensions = 3;
    launch.maxSteps = MaxSteps;
    launch.arguments = {run::Argument::buffer(output), run::Argument::buffer(input)};
    for (const Kernel::Scalar &scalar : kernel.scalars)
      launch.arguments.push_back(run::Argument::value(bytesOf(&scalar.value, scalar.bits / 8)));
  }

  llvm::Error interpret() {
    llvm::Expected<isa::Target> target = isa::findTarget(gpu.cpu, gpu.attributes);
    if (!target)
      return target.takeError();
    const std::string text = moduleText(kernel, {});
    llvm::Expected<llvm_io::Input> input = llvm_io::readModule({text, "interpreted"});
    if (!input)
      return input.takeError();
    expected = initial;
    return run::interpret(input->module, "k", launch, expected, target->waveSize)
        .moveInto(interpretation);
  }

  llvm::Error check(const Build &build) const {
    driver::Options options{.cpu = gpu.cpu, .features = gpu.attributes};
    options.passes.level = build.level;
    options.passes.verify = build.verifies;
    const std::string text = moduleText(kernel, build);
    llvm::Expected<driver::Output> compiled = driver::compile({text, "compiled"}, options);
    if (!compiled)
      return compiled.takeError();
    run::Memory memory = initial;
    auto object = run::loadCodeObject(llvm::arrayRefFromStringRef(compiled->file), memory);
    if (!object)
      return object.takeError();
    if (auto statistics = run::emulate(*object, "k", launch, memory); !statistics)
      return statistics.takeError();
    return compare(memory.contents(output));
  }

private:
  llvm::Error compare(llvm::ArrayRef<uint8_t> actual) const {
    const llvm::ArrayRef<uint8_t> wanted = expected.contents(output);
    for (size_t index = 0; index < wanted.size(); ++index) {
      const unsigned difference = actual[index] ^ wanted[index];
      if (difference != 0 && (difference & ~interpretation.undefinedBits.lookup(output + index)))
        return llvm::createStringError(llvm::formatv("wrong value: byte {0} is {1}, not {2}", index,
                                                     unsigned{actual[index]},
                                                     unsigned{wanted[index]}));
    }
    return llvm::Error::success();
  }

  const Kernel &kernel;
  const Gpu &gpu;
  run::Launch launch;
  run::Memory initial;
  uint64_t output = 0;
  run::Memory expected;
  run::Interpretation interpretation;
};

/// What the child tells its parent. Until it is done, the message is the stage that it is in.
struct Report {
  size_t build = 0;
  std::array<char, 1024> message{};

  void say(const std::string &text) {
    message = {};
    text.copy(message.data(), message.size() - 1);
  }
};

void runChild(const Kernel &kernel, const Gpu &gpu, llvm::ArrayRef<Build> builds, Report &report) {
  const rlimit seconds{MaxSeconds, MaxSeconds + 1};
  setrlimit(RLIMIT_CPU, &seconds);
  Trial trial(kernel, gpu);
  report.say("in the interpreter");
  if (llvm::Error error = trial.interpret())
    return report.say("in the interpreter: " + llvm::toString(std::move(error)));
  report.say("in the compiler or the emulator");
  for (; report.build < builds.size(); ++report.build)
    if (llvm::Error error = trial.check(builds[report.build]))
      return report.say(llvm::toString(std::move(error)));
}

} // namespace

std::optional<Failure> tryKernel(const Kernel &kernel, const Gpu &gpu,
                                 llvm::ArrayRef<Build> builds) {
  void *shared =
      mmap(nullptr, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED)
    return Failure{0, std::strerror(errno)};
  auto *sharedReport = new (shared) Report;
  const pid_t child = fork();
  if (child == 0) {
    runChild(kernel, gpu, builds, *sharedReport);
    _exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    sharedReport->say(std::strerror(errno));
  const Report report = *sharedReport;
  munmap(shared, sizeof(Report));

  if (report.build == builds.size())
    return std::nullopt;
  const char *signal = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : nullptr;
  return Failure{report.build, signal != nullptr ? fill("$ $", {signal, report.message.data()})
                                                 : report.message.data()};
}

std::string asTest(const Kernel &kernel, const Gpu &gpu, const Build &build) {
  const auto [x, y, z] = kernel.group;
  std::string command =
      fill("lathe run %s -mcpu=$ -mattr=$ -O$ $--check --quiet --grid $,$,$ --group $,$,$",
           {gpu.cpu, gpu.attributes, build.level, build.verifies ? "-verify-machineinstrs " : "",
            x * kernel.groups, y, z, x, y, z});
  const auto words =
      llvm::map_range(kernel.input, [](uint32_t word) { return llvm::utostr(word); });
  command +=
      fill(" --buffer u32:$ --buffer u32=$", {kernel.outputBytes / 4, llvm::join(words, ",")});
  for (const Kernel::Scalar &scalar : kernel.scalars)
    command += fill(" --arg u$=$", {scalar.bits, scalar.value});
  return "; RUN: " + command + '\n' + moduleText(kernel, build);
}

} // namespace lathe::random
