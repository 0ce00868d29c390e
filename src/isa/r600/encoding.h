// Evergreen programs as 64-bit words, and as llc's assembly.
#pragma once

#include "isa/r600/program.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace lathe::isa::r600 {

/// Gives the clauses their addresses: after the control instructions, those of fetches first.
void placeClauses(llvm::MutableArrayRef<Control> program);

struct Code {
  struct Relocation {
    uint32_t byteOffset;
    uint32_t variable;
  };
  std::vector<uint64_t> words;
  std::vector<Relocation> relocations;
};

Code encode(llvm::ArrayRef<Control> program);

/// Reads up to the instruction that ends the program. Fails on any bit that it does not model.
llvm::Expected<std::vector<Control>> decode(llvm::ArrayRef<uint64_t> words);

llvm::StringRef nameOf(ControlOp op);
void print(llvm::raw_ostream &out, llvm::ArrayRef<Control> program,
           llvm::function_ref<std::string(uint32_t)> variableName);

} // namespace lathe::isa::r600
