// Takes a module through every stage: read, link, import, optimize, generate code, write.
#include "driver/compile.h"

#include "codegen/compile_kernel.h"
#include "driver/r600.h"
#include "driver/stages.h"
#include "ir/failure.h"
#include "isa/r600/program.h"
#include "object/image.h"
#include "opt/parallel.h"
#include "opt/passes.h"

#include <llvm/ADT/StringExtras.h>

namespace lathe::driver {
namespace {

/// A linked code object is HSA's format, so its kernels follow HSA. Shaders never do.
llvm::Expected<ir::System> chooseSystem(const llvm_io::Input &input, const Options &options) {
  const auto shader = llvm::find_if(input.module.functions, [](const ir::Definition &definition) {
    return definition.stage != ir::Stage::Kernel;
  });
  if (shader == input.module.functions.end())
    return options.fileType == object::FileType::CodeObject || input.isR600
               ? ir::System::Hsa
               : input.system.value_or(options.defaultSystem);
  if (input.isR600)
    return input.module.error(*shader, ir::None, "shaders are not supported on cypress");
  if (input.system == ir::System::Hsa)
    return input.module.error(*shader, ir::None,
                              "HSA has no shaders: use -mtriple=amdgcn-mesa-mesa3d");
  return input.system.value_or(ir::System::Unknown);
}

llvm::Expected<isa::Target> chooseTarget(const llvm_io::Input &input, const Options &options) {
  llvm::StringRef cpu = options.cpu;
  if (cpu.empty())
    cpu = input.cpu.empty() ? options.defaultCpu : input.cpu;
  if (cpu.empty())
    return failure::make(failure::BadInput, "the IR names no GPU: choose one with -mcpu");

  // Only HSA's runtime allows unaligned accesses.
  std::string features = input.module.system == ir::System::Hsa ? "" : "-unaligned-access-mode,";
  // Most features in the IR only repeat what its GPU has. These ones choose a mode.
  const bool isForThisGpu = input.cpu.empty() || input.cpu == cpu.split(':').first;
  for (const llvm::StringRef feature : llvm::split(input.features, ','))
    if (isForThisGpu && (feature.ends_with("cumode") || feature.starts_with("+wavefrontsize") ||
                         feature.ends_with("xnack")))
      features += (feature + ",").str();
  return isa::findTarget(cpu, features + options.features);
}

llvm::Expected<std::vector<codegen::CompiledKernel>>
compileKernels(ir::Module &module, const opt::PassContext &context, unsigned threads) {
  std::vector<ir::Definition *> definitions;
  for (ir::Definition &definition : module.functions)
    if (definition.isKernel)
      definitions.push_back(&definition);

  std::vector<codegen::CompiledKernel> kernels(definitions.size());
  const auto compileOne = [&](size_t index) {
    return codegen::compileKernel(module, *definitions[index], *context.target, context)
        .moveInto(kernels[index]);
  };
  if (llvm::Error error = opt::tryEachInParallel(definitions.size(), threads, compileOne))
    return error;
  return kernels;
}

llvm::Expected<Output> write(const object::Program &program, object::FileType type) {
  llvm::Expected<object::Image> image = object::layOut(program);
  if (!image)
    return failure::classify(image.takeError(), failure::BadInput);
  llvm::Expected<std::string> file = object::write(program, *image, type);
  if (!file)
    return failure::classify(file.takeError(), failure::BadInput);
  return Output{std::move(*file), reportKernels(program, *image), program.target.waveSize};
}

} // namespace

llvm::Expected<Output> compileModule(llvm_io::Input &input, const Options &options) {
  ir::Module &module = input.module;
  if (llvm::Error error = chooseSystem(input, options).moveInto(module.system))
    return error;
  llvm::Expected<isa::Target> target = chooseTarget(input, options);
  if (!target)
    return target.takeError();
  if (target->generation >= isa::Generation::Gfx11 && target->waveSize == 64)
    return llvm::createStringError("wave64 is not supported on " + target->name);
  if (isCdna(target->generation) || target->generation >= isa::Generation::Gfx12)
    return llvm::createStringError("compiling for " + target->name + " is not supported");
  if (input.isR600 != isa::r600::isR600(*target))
    return failure::make(failure::BadInput,
                         input.isR600
                             ? "the r600 triple needs -mcpu=cypress, not " + target->name.str()
                             : "cypress needs the r600 triple: pass -march=r600");
  if (input.isR600)
    useR600FloatMode(module);
  if (options.codeObjectVersion != 0)
    module.codeObjectVersion = options.codeObjectVersion;
  opt::PassContext context = options.passes;
  context.target = &*target;
  if (options.watcher)
    options.watcher(module, context, /*isForAmdGpu=*/true);
  std::string fault;
  if (context.verify)
    checkAfterEachPass(context, fault);
  const bool isWatched = context.afterPass || context.recordTime || context.traceRule;
  const unsigned threads = isWatched ? 1 : options.threads;

  if (llvm::Error error = opt::optimizeModule(module, context, threads))
    return error;
  if (!fault.empty())
    return failure::make(failure::Internal, fault);

  if (input.isR600) {
    llvm::Expected<Output> output = generateForR600(module, context, threads, options.fileType);
    if (fault.empty())
      return output;
    llvm::consumeError(output.takeError());
    return failure::make(failure::Internal, fault);
  }
  auto kernels = compileKernels(module, context, threads);
  if (!fault.empty()) {
    llvm::consumeError(kernels.takeError());
    return failure::make(failure::Internal, fault);
  }
  if (!kernels)
    return kernels.takeError();

  return timed(options.passes, "write",
               [&] { return write({module, *kernels, *target}, options.fileType); });
}

llvm::Expected<Output> compile(llvm::MemoryBufferRef source, const Options &options) {
  llvm_io::ReadOptions read = options.read;
  if (read.triple.empty() && options.cpu == "cypress")
    read.triple = "r600--";
  auto input = timed(options.passes, "read", [&] { return llvm_io::readModule(source, read); });
  if (options.afterReading)
    options.afterReading();
  if (!input)
    return failure::classify(input.takeError(), failure::BadInput);
  llvm::Expected<Output> output = compileModule(*input, options);
  if (!output)
    return failure::classify(output.takeError(), failure::Unsupported,
                             source.getBufferIdentifier() + ": ");
  return output;
}

} // namespace lathe::driver
