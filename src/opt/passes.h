// The IR passes, each in a file of its name. The rule-driven ones are in rewrite.h.
//
// A pass takes and leaves a function without unreachable blocks, unless it says otherwise. One that
// returns a bool tells whether it changed anything.
#pragma once

#include "opt/pass_context.h"

namespace lathe::opt {

/// Runs the pipeline of `context.level`. Only kernels and the functions that need code remain, and
/// each of those has a symbol among the globals. They hold no Call, no memcpy, memmove or memset,
/// and no unreachable block. Values of aggregate type are left only where they go to or from a
/// function.
llvm::Error optimizeModule(ir::Module &module, const PassContext &context, unsigned threads = 1);

// These four also take unreachable blocks.
void removeUnreachableBlocks(ir::Function &function);
void removeDeadCode(ir::Function &function);
void eliminateCommonSubexpressions(ir::Function &function);
bool simplifyControlFlow(ir::Function &function);

/// No Call may close a cycle. Fails if the function grows too large.
llvm::Error inlineCalls(const ir::Module &module, ir::Definition &caller, uint32_t maxValues);
void splitAggregates(const ir::Module &module, ir::Function &function);
void expandMemoryIntrinsics(ir::Function &function);

void removeAssumptions(ir::Function &function);
bool threadJumps(ir::Function &function);
bool convertBranchesToSelects(ir::Function &function);
bool mergeBranches(ir::Function &function);

// Values.
bool simplifyDemanded(ir::Function &function);
/// For a GPU, truncations are free and only steps down to 32 bits pay by themselves.
bool narrowTruncated(ir::Function &function, bool isForGpu);
bool narrowByRange(ir::Function &function);

// Memory.
/// The indices with which an array may still be promoted.
enum class Indexing : uint8_t { Constant, RunTime };
bool promoteAllocas(ir::Function &function, Indexing indexing);
bool inferAddressSpaces(ir::Definition &definition);
bool foldKnownLoads(const ir::Module &module, ir::Definition &definition);
bool forwardLoads(ir::Function &function);
void shareAddresses(ir::Function &function);
bool mergeAccesses(const ir::Module &module, ir::Definition &definition);

// Loops.
/// Tells whether there are loops, and no cycle with two entries. The next two passes need that.
bool shapeLoops(ir::Function &function);
bool rotateLoops(ir::Function &function);
void hoistInvariants(ir::Function &function);
bool reduceStrength(ir::Function &function);
/// Whether only loops that vanish are unrolled.
enum class Unrolling : uint8_t { Full, Partial };
bool unrollLoops(ir::Function &function, Unrolling kind, const GrowthLimits &limits);

} // namespace lathe::opt
