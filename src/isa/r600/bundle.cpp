// The limits on what one bundle may read.
//
// Sources are read over three cycles. In each, a channel of the register file delivers one row.
// The constant cache delivers two half rows in all. The transcendental unit takes its constants,
// at most two, in the first cycles, and can read nothing else in those.
#include "isa/r600/program.h"

#include <llvm/ADT/STLExtras.h>

namespace lathe::isa::r600 {
namespace {

/// By swizzle, the cycle of each source.
using Cycles = std::array<uint8_t, 3>;
constexpr Cycles VectorCycles[] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0},
                                   {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
constexpr Cycles TransCycles[] = {{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}};

llvm::ArrayRef<Cycles> swizzlesOf(unsigned slot) {
  if (slot == Bundle::TransSlot)
    return TransCycles;
  return VectorCycles;
}

class Ports {
public:
  bool reserve(const Alu &alu, unsigned slot, unsigned swizzle) {
    const llvm::ArrayRef<Source> sources = alu.sources();
    const auto isConstant = [](const Source &each) {
      return !each.isRegister() && !each.isPrevious();
    };
    const bool isTrans = slot == Bundle::TransSlot;
    const unsigned busyCycles = isTrans ? llvm::count_if(sources, isConstant) : 0;
    if (busyCycles > 2 || swizzle >= swizzlesOf(slot).size())
      return false;
    for (const auto [index, source] : llvm::enumerate(sources)) {
      const unsigned cycle = swizzlesOf(slot)[swizzle][index];
      if (source.isInWindow() && !reserveConstant(source))
        return false;
      if (!isConstant(source) && cycle < busyCycles)
        return false;
      const bool sharesFirstRead = !isTrans && index == 1 && source.select == sources[0].select &&
                                   source.channel == sources[0].channel;
      if (source.isRegister() && !sharesFirstRead &&
          !take(rows[cycle][source.channel], source.select + 1))
        return false;
    }
    return true;
  }

private:
  static bool take(uint16_t &port, uint16_t wanted) {
    if (port == 0)
      port = wanted;
    return port == wanted;
  }

  bool reserveConstant(const Source &source) {
    const uint16_t halfRow = 2 * source.select + source.channel / 2;
    return take(constants[0], halfRow) || take(constants[1], halfRow);
  }

  // 0 is a free port.
  uint16_t rows[3][ChannelCount] = {};
  uint16_t constants[2] = {};
};

bool chooseSwizzlesFrom(Bundle &bundle, unsigned slot, const Ports &taken) {
  if (slot == bundle.slots.size())
    return true;
  std::optional<Alu> &alu = bundle.slots[slot];
  if (!alu)
    return chooseSwizzlesFrom(bundle, slot + 1, taken);
  const bool readsRegisters = llvm::any_of(alu->sources(), std::mem_fn(&Source::isRegister));
  const size_t choices = readsRegisters || slot == Bundle::TransSlot ? swizzlesOf(slot).size() : 1;
  for (unsigned swizzle = 0; swizzle < choices; ++swizzle) {
    Ports ports = taken;
    if (ports.reserve(*alu, slot, swizzle) && chooseSwizzlesFrom(bundle, slot + 1, ports)) {
      alu->swizzle = swizzle;
      return true;
    }
  }
  return false;
}

} // namespace

unsigned Bundle::instructionCount() const {
  return llvm::count_if(slots, [](const std::optional<Alu> &alu) { return alu.has_value(); });
}

unsigned Control::clauseSize() const {
  unsigned size = 2 * fetches.size();
  for (const Bundle &bundle : bundles)
    size += bundle.size();
  return size;
}

bool fitsReadPorts(const Bundle &bundle) {
  Ports ports;
  for (const auto [slot, alu] : llvm::enumerate(bundle.slots))
    if (alu && !ports.reserve(*alu, slot, alu->swizzle))
      return false;
  return true;
}

bool chooseSwizzles(Bundle &bundle) {
  return chooseSwizzlesFrom(bundle, 0, {});
}

} // namespace lathe::isa::r600
