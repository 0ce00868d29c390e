// `lathe run CODE_OBJECT ... --save DIR` on a real GPU, for `make gpu-test`.
#include "cli/workload.h"
#include "gpu.h"
#include "run/code_object.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

namespace {

using namespace lathe;

std::span<const std::byte> bytesAt(const run::Memory &memory, uint64_t address) {
  const llvm::ArrayRef<uint8_t> contents = memory.contents(address);
  return std::as_bytes(std::span(contents.data(), contents.size()));
}

/// Gives the buffers to the GPU, and returns where each is there.
std::vector<void *> shareBuffers(cli::Workload &workload, Gpu &gpu) {
  std::vector<void *> copies;
  for (const cli::Buffer &buffer : workload.buffers) {
    copies.push_back(gpu.share(bytesAt(workload.memory, buffer.address)));
    workload.launch.arguments[buffer.position] =
        run::Argument::buffer(reinterpret_cast<uintptr_t>(copies.back()));
  }
  return copies;
}

void runOnGpu(const llvm::opt::ArgList &flags, const llvm::ExitOnError &must) {
  // Their descriptors would hold the emulator's addresses.
  if (flags.hasArg(cli::OPT_image, cli::OPT_sampler))
    throw std::runtime_error("images are not passed to a GPU");
  cli::Workload workload = must(cli::parseWorkload(flags));
  run::Memory &memory = workload.memory;
  const cli::File file = must(cli::readInput(flags));
  // The emulator's loader reads the metadata, and its dispatcher lays the arguments out.
  const run::CodeObject object =
      must(run::loadCodeObject(llvm::arrayRefFromStringRef(file->getBuffer()), memory));
  const run::KernelLayout &kernel =
      must(object.findKernel(flags.getLastArgValue(cli::OPT_kernel)))->layout;

  Gpu gpu(object.target.name.str(), file->getBuffer().str());
  const std::vector<void *> copies = shareBuffers(workload, gpu);
  const run::Dispatch dispatch = must(run::prepareDispatch(kernel, workload.launch, memory));
  for (const run::KernelLayout::HiddenParameter &hidden : kernel.hiddenParameters)
    if (hidden.kind == "hidden_queue_ptr")
      llvm::support::endian::write64le(memory.contents(dispatch.kernargAddress).data() +
                                           hidden.offset,
                                       reinterpret_cast<uintptr_t>(gpu.commandQueue()));

  gpu.run({.kernel = kernel.name,
           .grid = workload.launch.grid,
           .group = workload.launch.group,
           .dimensions = workload.launch.dimensions,
           .extraLdsBytes = dispatch.ldsBytes - kernel.ldsBytes,
           .arguments = bytesAt(memory, dispatch.kernargAddress)});

  for (const auto [buffer, copy] : llvm::zip(workload.buffers, copies)) {
    const llvm::MutableArrayRef<uint8_t> contents = memory.contents(buffer.address);
    std::copy_n(static_cast<const uint8_t *>(copy), contents.size(), contents.begin());
  }
  if (const llvm::opt::Arg *folder = flags.getLastArg(cli::OPT_save))
    must(cli::saveBuffers(workload, *folder));
}

} // namespace

int main(int count, const char **words) {
  const llvm::ExitOnError must("lathe-gpu-run: error: ");
  try {
    const cli::OptionTable table;
    runOnGpu(must(table.parse(llvm::ArrayRef(words, count).drop_front(), cli::RunCommand)), must);
    return 0;
  } catch (const std::exception &error) {
    llvm::errs() << "lathe-gpu-run: error: " << error.what() << '\n';
    return dynamic_cast<const NoGpu *>(&error) != nullptr ? NoGpuStatus : 1;
  }
}
