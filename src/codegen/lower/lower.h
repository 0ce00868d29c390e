// Passes that bring a kernel's IR down to what instruction selection takes, in the order they run.
#pragma once

#include "codegen/program.h"
#include "ir/module.h"
#include "isa/target.h"

namespace lathe::codegen {

/// Fails on the first instruction that no later pass can compile.
llvm::Error refuseUnsupported(const ir::Module &module, const ir::Definition &kernel,
                              uint32_t maxPieces);

/// Without a system in the triple, the launch's sizes come before the arguments.
inline uint64_t firstArgumentOffset(const ir::Module &module) {
  constexpr uint64_t LaunchSizesBytes = 36;
  return module.system == ir::System::Unknown ? LaunchSizesBytes : 0;
}

/// Turns arguments into loads from the argument segment, and launch intrinsics into reads of the
/// registers that the hardware sets up. Returns whether the kernel reads hidden arguments.
bool lowerKernelInputs(const ir::Module &module, ir::Definition &kernel, const isa::Target &target);

/// The most registers that a shader's arguments, or its results, can take.
constexpr unsigned MaxShaderScalars = 44;
constexpr unsigned MaxShaderVectors = 136;

/// Does the same for a shader, whose arguments arrive in registers. Fills in `inputs`.
llvm::Error lowerShaderInputs(const ir::Module &module, ir::Definition &shader,
                              const isa::Target &target, KernelInputs &inputs);

/// Sends killed pixels to the end of the shader. One kill stays there, for a wave with none left.
/// Puts results in registers.
llvm::Error lowerShaderExits(const ir::Module &module, ir::Definition &shader,
                             const isa::Target &target, bool runsWholeQuads);

/// Gives the kernel what flat accesses need: the base of scratch, and the apertures where no
/// registers hold them.
void provideApertures(const ir::Module &module, ir::Definition &kernel, const isa::Target &target,
                      CompiledKernel &compiled);

/// Replaces each load and store that is less aligned than the GPU needs by narrower ones.
void splitUnalignedAccesses(ir::Function &function, const isa::Target &target);

/// Marks loads through a `noalias` argument that the kernel never writes through as invariant.
void markInvariantLoads(ir::Definition &kernel);

/// Replaces loads at known offsets of the argument segment by a few wide ones at the entry.
void gatherArgumentLoads(const ir::Module &module, ir::Function &function);

/// Leaves only atomics that are one instruction.
void expandAtomics(ir::Function &function, const isa::Target &target);

/// Replaces each switch by a search tree of branches.
void lowerSwitches(ir::Function &function);

/// Leaves vectors only as register tuples, `<N x i32>`, that are built, taken apart, loaded,
/// stored or passed to an intrinsic. Other accesses move 1, 2, 4 or 8 bytes.
void scalarize(ir::Function &function);

/// Makes all addresses integers. An IntToPtr before each access keeps its address space.
/// `upperHalf` is that of the addresses that 32-bit constant pointers stand for.
void lowerPointers(ir::Function &function, uint32_t upperHalf = 0);

/// The offsets are those that a global access can hold; their number is a power of two.
void shapeAddresses(ir::Function &function, int64_t leastOffset, int64_t greatestOffset);

/// Whether an instruction's result or first operand is an integer of more than 64 bits.
bool touchesWideInteger(const ir::Function &function, ir::ValueId id);

/// Rewrites operations on more than 64 bits to those that splitWideIntegers knows.
void reduceWideOperations(ir::Function &function);

/// Leaves no integer wider than 64 bits.
void splitWideIntegers(ir::Function &function);

/// Makes operations on two 16-bit lanes, and leaves those that they replace unused.
bool packHalves(ir::Function &function);

/// Gives each cycle a single entry.
void makeReducible(ir::Function &function);

/// Leaves one return, in a block of its own, and gives each loop one edge in and one edge back,
/// both from blocks with no other successor.
void shapeControlFlow(ir::Function &function);

/// Needs shapeControlFlow, before and, if it returns true, after.
bool makeDescriptorsUniform(ir::Function &function);

/// Gives what must run in inactive lanes too a block of its own. Nothing may be moved afterwards.
llvm::Error isolateWholeWaveCode(const ir::Module &module, ir::Definition &kernel,
                                 unsigned waveSize);

/// Which operand of an access is its address, if `op` is one.
inline std::optional<unsigned> addressOperand(ir::Op op) {
  if (op == ir::Op::Store)
    return 1;
  if (op == ir::Op::Load || op == ir::Op::AtomicRMW || op == ir::Op::CmpXchg)
    return 0;
  return std::nullopt;
}

/// The instructions, each after those that it uses (phis apart). A pass may edit as it goes.
std::vector<ir::ValueId> instructionsInOrder(const ir::Function &function);

} // namespace lathe::codegen
