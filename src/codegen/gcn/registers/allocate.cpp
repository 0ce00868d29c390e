// A unit never moves, so free registers may be too scattered for a tuple although there are enough
// of them. Then spilling starts again from the same code, and leaves more room.
#include "codegen/gcn/registers/registers.h"

namespace lathe::codegen::gcn {
namespace {

constexpr unsigned FirstMargin = 2;

/// How many registers of a bank spilling leaves unused; 0 if the bank is not spilled.
class Margin {
public:
  bool spills() const { return registers != 0; }
  unsigned below(unsigned limit) const { return limit - std::min(limit, registers); }
  /// False if nothing is left to gain.
  bool widen(unsigned limit) {
    const bool canHelp = registers < limit;
    registers = 3 * registers + FirstMargin;
    return canHelp;
  }

private:
  unsigned registers = 0;
};

} // namespace

unsigned vectorRegistersFor(const isa::Target &target, unsigned waves) {
  const unsigned share = target.vectorRegisterFile / waves;
  return std::min(target.vectorRegisters, llvm::alignDown(share, target.vectorRegisterGranule));
}

unsigned vectorBudget(const isa::Target &target, unsigned count) {
  const unsigned allocated = llvm::alignTo(std::max(count, 1U), target.vectorRegisterGranule);
  return vectorRegistersFor(
      target, std::clamp(target.vectorRegisterFile / allocated, 1U, target.maxWavesPerSimd));
}

llvm::Expected<Allocation> allocateRegisters(Function &code, Liveness liveness,
                                             const isa::Target &target, RegisterLimits limits) {
  Allocation allocation{std::move(liveness)};
  std::optional<Bank> full =
      assignRegisters(code, allocation.liveness, target, limits, allocation.assignment);
  if (!full)
    return allocation;

  const Function unspilled = code;
  Margin scalar;
  Margin vector;
  while (full) {
    if (!(*full == Bank::Scalar ? scalar.widen(limits.scalar) : vector.widen(limits.vector)))
      return llvm::createStringError("one instruction needs more registers than it may use");
    code = unspilled;
    if (scalar.spills())
      allocation.scalarSlots = spill(code, Bank::Scalar, scalar.below(limits.scalar));
    const unsigned setAside = llvm::divideCeil(allocation.scalarSlots, target.waveSize) +
                              (vector.spills() ? VectorTemporaries : 0);
    if (setAside >= limits.vector)
      return llvm::createStringError("too many uniform values are live at once");
    const RegisterLimits remaining{limits.scalar, limits.vector - setAside, limits.expectedVector};
    if (vector.spills())
      allocation.vectorSlots = spill(code, Bank::Vector, vector.below(remaining.vector));
    allocation.liveness = Liveness(code);
    full = assignRegisters(code, allocation.liveness, target, remaining, allocation.assignment);
  }
  return allocation;
}

} // namespace lathe::codegen::gcn
