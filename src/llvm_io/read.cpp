// The way in: parse, verify, link and import.
#include "llvm_io/read.h"

#include "ir/failure.h"
#include "llvm_io/code_object_version.h"
#include "llvm_io/module_importer.h"
#include "llvm_io/parse.h"

#include <llvm/IR/Instruction.h>

namespace lathe::llvm_io {
namespace {

/// What it takes to print an origin, long after the import.
struct Source {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  std::vector<const llvm::Instruction *> origins;
};

llvm::Triple chosenTriple(const llvm::Module &module, const ReadOptions &options) {
  return options.triple.empty() ? module.getTargetTriple()
                                : llvm::Triple(llvm::Triple::normalize(options.triple));
}

std::optional<ir::System> systemOf(const llvm::Triple &triple) {
  if (triple.empty())
    return std::nullopt;
  if (triple.getOS() == llvm::Triple::AMDHSA)
    return ir::System::Hsa;
  return triple.getOS() == llvm::Triple::Mesa3D ? ir::System::Mesa : ir::System::Unknown;
}

/// Returns the code-object version, which the input decides before libraries add to it.
llvm::Expected<unsigned> verifyAndLink(llvm::Module &module, llvm::MemoryBufferRef file,
                                       const ReadOptions &options) {
  if (llvm::Error error = checkTriple(chosenTriple(module, options)))
    return error;
  // With AMDGPU's triple the verifier refuses allocas in address space 0.
  const bool isLoose = module.getTargetTriple().empty();
  if (llvm::Error error = materializeAndVerify(module))
    return error;
  unsigned version = 0;
  if (llvm::Error error = chooseCodeObjectVersion(module, file).moveInto(version))
    return error;
  if (options.libraries.empty() && options.loadedLibraries.empty())
    return version;
  if (llvm::Error error = linkLibraries(module, options))
    return error;
  if (isLoose)
    module.setTargetTriple({});
  if (llvm::Error error = materializeAndVerify(module))
    return error;
  if (llvm::Error error = checkLibraryVersion(module))
    return error;
  return version;
}

void findTargetAttributes(Input &input) {
  for (const ir::Definition &definition : input.module.functions) {
    input.cpu = definition.attribute("target-cpu").value_or("");
    input.features = definition.attribute("target-features").value_or("");
    if (!input.cpu.empty() || !input.features.empty())
      return;
  }
}

} // namespace

llvm::Expected<Input> readModule(llvm::MemoryBufferRef buffer, const ReadOptions &options) {
  const auto source = std::make_shared<Source>();
  // Without a handler, LLVM prints warnings and exits on errors.
  source->context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo *, void *) {});
  const Layout layout = options.triple.empty()               ? Layout::AmdGpu
                        : options.triple.starts_with("r600") ? Layout::R600
                                                             : Layout::Gcn;
  if (llvm::Error error =
          parseLazily(buffer, source->context, layout, options.limits).moveInto(source->module))
    return error;
  const std::optional<ir::System> system = systemOf(chosenTriple(*source->module, options));
  llvm::Expected<unsigned> version = verifyAndLink(*source->module, buffer, options);
  if (!version)
    return inFile(buffer.getBufferIdentifier(), version.takeError());

  Input input{.system = system};
  input.module.codeObjectVersion = *version;
  ModuleImporter importer(*source->module, input.module, source->origins, options.limits);
  input.module.isLinkedLater = options.isLinkedLater && !importer.isR600();
  if (llvm::Error error = importer.run(options.entry, options.avoidsFunctions))
    return failure::classify(std::move(error), failure::Unsupported,
                             buffer.getBufferIdentifier() + ": ");
  input.isR600 = importer.isR600();
  findTargetAttributes(input);
  input.module.describeOrigin = [source](uint32_t origin) {
    return describe(*source->origins[origin]);
  };
  return input;
}

} // namespace lathe::llvm_io
