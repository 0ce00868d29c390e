// The passes after register allocation, in the order they run.
#pragma once

#include "codegen/gcn/finish/listing.h"
#include "codegen/gcn/registers/registers.h"
#include "codegen/program.h"

namespace lathe::codegen::gcn {

/// Spells out copies, phis, spills and branches. Vector slots start in scratch at `frameBytes`.
Listing writeListing(const Function &code, const Allocation &allocation, const isa::Target &target,
                     uint32_t frameBytes);

/// Removes branches that lead only to the next line or to another branch, and unused labels.
void simplifyBranches(Listing &listing);

/// Chooses forms of the instructions that have shorter encodings.
void shorten(Listing &listing);

/// Waits for each load before its registers are touched. The listing's own waits, which the memory
/// model asked for, stay only where something may be outstanding.
void insertWaits(Listing &listing);

/// For gfx11 and later, in wave32.
void pairInstructions(Listing &listing);

/// Keeps apart the instructions that the hardware does not interlock.
void avoidHazards(Listing &listing, const isa::Target &target);

/// Clauses, for gfx10 and later, and delays, for gfx11 and later.
void insertHints(Listing &listing, bool withDelays);

/// Fills in the kernel's instructions, with the distances of its branches, and counts registers.
void layOut(const Listing &listing, const isa::Target &target, CompiledKernel &kernel);

} // namespace lathe::codegen::gcn
