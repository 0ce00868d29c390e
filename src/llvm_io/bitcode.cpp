#include "llvm_io/bitcode.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/ModuleSummaryIndex.h>

// The writer consults these options of LLVM's analysis library when it writes a ThinLTO summary,
// which lathe never asks for. Left to the linker, they would bring in fifty files of analyses.
namespace llvm {
FunctionSummary::ForceSummaryHotnessType ForceSummaryEdgesCold = FunctionSummary::FSHT_None;
namespace memprof {
bool metadataIncludesAllContextSizeInfo() {
  return false;
}
bool metadataMayIncludeContextSizeInfo() {
  return false;
}
} // namespace memprof
} // namespace llvm

namespace lathe::llvm_io {

std::string writeBitcode(const llvm::Module &module) {
  llvm::SmallVector<char, 0> bitcode;
  llvm::BitcodeWriter writer(bitcode);
  writer.writeModule(module);
  // The optional symbol table is left out, since only LLVM's targets can make it.
  writer.writeStrtab();
  return {bitcode.begin(), bitcode.end()};
}

} // namespace lathe::llvm_io
