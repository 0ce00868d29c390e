// Selects what the rules cannot say: operations on tuples, across lanes, or with side effects.
#pragma once

#include "codegen/gcn/select/emitter.h"
#include "codegen/program.h"

#include <llvm/Support/Error.h>

namespace lathe::codegen::gcn {

/// Defines the values that arrive in registers, and returns which the hardware must set up.
KernelInputs selectKernelInputs(Selector &selector);

bool isKernelInput(ir::Op op);

/// False if `id` is none of these.
bool selectIntrinsic(Selector &selector, ir::ValueId id);

llvm::Error selectImage(Selector &selector, ir::ValueId id);

} // namespace lathe::codegen::gcn
