// The loaders of code objects, with their metadata, and the first steps of what they load.
#include "run/emulator.h"
#include "run/r600/emulator.h"

#include <llvm/ADT/StringExtras.h>

namespace lathe::run {
namespace {

/// Suits examples/saxpy.ll, from which the first inputs are made.
Launch smallLaunch(Memory &memory) {
  constexpr uint8_t Two[] = {2, 0, 0, 0};
  const Argument buffer = Argument::buffer(memory.allocate("buffer", 8));
  return {.grid = {2, 1, 1},
          .group = {2, 1, 1},
          .arguments = {Argument::value(Two), buffer, buffer, Argument::value(Two)},
          .maxSteps = 200};
}

llvm::Error loadAndRun(llvm::ArrayRef<uint8_t> file) {
  Memory memory;
  const Launch launch = smallLaunch(memory);
  if (r600::isObject(llvm::toStringRef(file))) {
    auto object = r600::loadObject(llvm::toStringRef(file), memory);
    return object ? r600::emulate(*object, "saxpy", launch, memory).takeError()
                  : object.takeError();
  }
  auto object = loadCodeObject(file, memory);
  return object ? emulate(*object, "saxpy", launch, memory).takeError() : object.takeError();
}

} // namespace
} // namespace lathe::run

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  llvm::consumeError(lathe::run::loadAndRun({data, size}));
  return 0;
}
