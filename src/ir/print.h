// Prints the IR, in a form close to LLVM's, for people and tests. Nothing reads it back.
#pragma once

#include "ir/module.h"

namespace lathe::ir {

/// Such as "<4 x float>" or "ptr addrspace(1)".
std::string toString(Type type);

/// The flags and the predicate, each after a space.
void printQualifiers(llvm::raw_ostream &out, const Value &value);
/// One instruction, without a line end.
void print(llvm::raw_ostream &out, const Function &function, ValueId id);
/// The blocks, in the order of their ids.
void print(llvm::raw_ostream &out, const Function &function);
void print(llvm::raw_ostream &out, const Definition &definition);
void print(llvm::raw_ostream &out, const Module &module);

} // namespace lathe::ir
