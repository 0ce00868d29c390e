// Gives each unit one register for its whole life, after spilling what does not fit.
#pragma once

#include "codegen/gcn/registers/liveness.h"
#include "isa/target.h"

#include <llvm/Support/Error.h>

namespace lathe::codegen::gcn {

/// The last scalar registers serve copies, spills and long branches.
constexpr unsigned ReservedScalarRegisters = 4;
/// These follow the allocated ones if vector registers are spilled.
constexpr unsigned VectorTemporaries = 2;

struct RegisterLimits {
  unsigned scalar;
  unsigned vector;
  /// So many vector registers cost no occupancy beyond what scheduling has accepted.
  unsigned expectedVector = 0;
};

struct Assignment {
  /// By unit, a number as in isa::gcn::reg.
  std::vector<uint16_t> registers;
  /// One past the highest vector register.
  unsigned vectorCount = 0;
};

struct Allocation {
  Liveness liveness;
  Assignment assignment;
  /// A scalar slot is a lane of a vector register, and a vector slot a word of scratch.
  unsigned scalarSlots = 0;
  unsigned vectorSlots = 0;
};

llvm::Expected<Allocation> allocateRegisters(Function &code, Liveness liveness,
                                             const isa::Target &target, RegisterLimits limits);

/// Returns the bank that ran out of registers, if one does.
std::optional<Bank> assignRegisters(const Function &code, const Liveness &liveness,
                                    const isa::Target &target, RegisterLimits limits,
                                    Assignment &assignment);

/// Moves values to slots until at most `limit` units of `bank` are live at once, or only those of
/// one instruction. Returns the number of slots.
unsigned spill(Function &code, Bank bank, unsigned limit);

/// The most vector registers with which a SIMD holds as many waves as with `count`.
unsigned vectorBudget(const isa::Target &target, unsigned count);

/// The most vector registers with which a SIMD holds `waves` waves.
unsigned vectorRegistersFor(const isa::Target &target, unsigned waves);

} // namespace lathe::codegen::gcn
