// The immediates of the instructions that wait (RDNA3 ISA 5.6, "Data Dependency Resolution").
#pragma once

#include <cstdint>

namespace lathe::isa::gcn {

/// s_waitcnt: how many operations of each kind may still be outstanding after it. Vector stores
/// have their own instruction, s_waitcnt_vscnt, whose immediate is the count itself.
struct WaitCounts {
  static constexpr unsigned MaxVectorMemory = 63;
  static constexpr unsigned MaxExports = 7;
  static constexpr unsigned MaxLdsAndScalar = 63;
  static constexpr unsigned MaxVectorStores = 63;

  /// vmcnt, expcnt and lgkmcnt. The greatest value does not wait.
  unsigned vectorMemory = MaxVectorMemory;
  unsigned exports = MaxExports;
  unsigned ldsAndScalar = MaxLdsAndScalar;

  constexpr uint16_t pack() const {
    return static_cast<uint16_t>(vectorMemory << 10 | ldsAndScalar << 4 | exports);
  }
  static constexpr WaitCounts unpack(unsigned immediate) {
    return {.vectorMemory = immediate >> 10 & MaxVectorMemory,
            .exports = immediate & MaxExports,
            .ldsAndScalar = immediate >> 4 & MaxLdsAndScalar};
  }
  bool operator==(const WaitCounts &) const = default;
};

/// s_waitcnt_depctr with va_vdst(0): every vector instruction has written its result.
constexpr uint16_t WaitForVectorResults = 0x0fff;

/// The va_vdst field of s_waitcnt_depctr.
constexpr unsigned outstandingVectorResults(unsigned immediate) {
  return immediate >> 12 & 15;
}

/// s_sendmsg's MSG_DEALLOC_VGPRS.
constexpr uint16_t DeallocateVectorRegisters = 3;

} // namespace lathe::isa::gcn
