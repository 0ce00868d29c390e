// The transfer function for integers that are too wide for a Fact.
#pragma once

#include "ir/op.h"

#include <llvm/Support/KnownBits.h>

namespace lathe::analysis {

/// The binary operations that `transferBits` knows.
constexpr ir::Op WideOperations[] = {ir::Op::And,  ir::Op::Or,   ir::Op::Xor,  ir::Op::Add,
                                     ir::Op::Mul,  ir::Op::UDiv, ir::Op::URem, ir::Op::Shl,
                                     ir::Op::LShr, ir::Op::AShr};

llvm::KnownBits transferBits(ir::Op op, const llvm::KnownBits &left, const llvm::KnownBits &right);

} // namespace lathe::analysis
