// Takes a module through every stage: read, link, import, optimize, generate code, write.
#include "driver/compile.h"

#include "analysis/dominators.h"
#include "codegen/compile_kernel.h"
#include "ir/check.h"
#include "opt/passes.h"

#include <llvm/ADT/StringExtras.h>

namespace lathe::driver {
namespace {

/// For stages that work on the whole module.
template <typename Stage> auto timed(const Options &options, llvm::StringRef name, Stage stage) {
  const auto start = std::chrono::steady_clock::now();
  auto result = stage();
  if (options.passes.recordTime)
    options.passes.recordTime(name, std::chrono::steady_clock::now() - start);
  return result;
}

llvm::Expected<isa::Target> chooseTarget(const llvm_io::Input &input, const Options &options) {
  llvm::StringRef cpu = options.cpu;
  if (cpu.empty())
    cpu = input.cpu.empty() ? options.defaultCpu : input.cpu;
  if (cpu.empty())
    return llvm::createStringError("the IR names no GPU: choose one with -mcpu");
  // Most features in the IR only repeat what the GPU has. These ones choose a mode.
  std::string features;
  for (const llvm::StringRef feature : llvm::split(input.features, ','))
    if (feature.ends_with("cumode") || feature.starts_with("+wavefrontsize"))
      features += (feature + ",").str();
  return isa::findTarget(cpu, features + options.features);
}

llvm::Error chooseVersion(ir::Module &module, const Options &options) {
  if (options.codeObjectVersion != 0)
    module.codeObjectVersion = options.codeObjectVersion;
  if (module.codeObjectVersion == 5 || module.codeObjectVersion == 6)
    return llvm::Error::success();
  return llvm::createStringError("code object version %u is not supported (only 5 and 6 are)",
                                 module.codeObjectVersion);
}

/// Makes `context` check the IR after each pass, and describe the first fault in `fault`.
void checkAfterEachPass(opt::PassContext &context, std::string &fault) {
  context.afterPass = [&fault, next = std::move(context.afterPass)](llvm::StringRef pass,
                                                                    const ir::Definition &checked) {
    if (next)
      next(pass, checked);
    if (!fault.empty())
      return;
    llvm::Error error = ir::check(checked.body);
    if (!error)
      error = analysis::checkDominance(checked.body);
    if (error)
      fault = "internal error in function '" + checked.name + "' after the pass '" + pass.str() +
              "': " + llvm::toString(std::move(error));
  };
}

llvm::Expected<std::string> compileModule(llvm_io::Input &input, const Options &options) {
  ir::Module &module = input.module;
  llvm::Expected<isa::Target> target = chooseTarget(input, options);
  if (!target)
    return target.takeError();
  if (llvm::Error error = chooseVersion(module, options))
    return error;
  opt::PassContext context = options.passes;
  context.target = &*target;
  std::string fault;
  if (context.verify)
    checkAfterEachPass(context, fault);

  if (llvm::Error error = opt::optimizeModule(module, context))
    return error;

  std::vector<codegen::CompiledKernel> kernels;
  for (ir::Definition &definition : module.functions) {
    if (!definition.isKernel || !fault.empty())
      continue;
    auto kernel = codegen::compileKernel(module, definition, *target, context);
    if (!kernel)
      return kernel.takeError();
    kernels.push_back(std::move(*kernel));
  }
  if (!fault.empty())
    return llvm::createStringError(fault);

  return timed(options, "write",
               [&] { return object::write({module, kernels, *target}, options.fileType); });
}

} // namespace

llvm::Expected<std::string> compile(llvm::MemoryBufferRef source, const Options &options) {
  auto input = timed(options, "read", [&] { return llvm_io::readModule(source, options.read); });
  if (options.afterReading)
    options.afterReading();
  if (!input)
    return input.takeError();
  llvm::Expected<std::string> output = compileModule(*input, options);
  if (!output)
    return llvm::createStringError(source.getBufferIdentifier() + ": " +
                                   llvm::toString(output.takeError()));
  return output;
}

} // namespace lathe::driver
