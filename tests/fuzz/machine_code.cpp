// The decoder, and the printer on whatever it decodes. The first byte is the GPU's ELF number.
#include "isa/gcn/decode.h"
#include "isa/gcn/print.h"
#include "isa/r600/program.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace lathe::isa;
  if (size == 0)
    return -1;
  const auto target = llvm::expectedToOptional(findTargetByElfMachine(data[0]));
  if (!target || r600::isR600(*target))
    return -1;
  const auto decoded = llvm::expectedToOptional(gcn::decode({data + 1, size - 1}, *target));
  if (decoded && decoded->second)
    printPair(llvm::nulls(), decoded->instruction, *decoded->second);
  else if (decoded)
    print(llvm::nulls(), decoded->instruction, *target);
  return 0;
}
