// Where WMMA keeps the elements of its 16x16 matrices (RDNA3 ISA 7.9): D = A * B + C.
//
// Lane n holds all of row n % 16 of A and all of column n % 16 of B, packed from the low bits of
// the first register up, so each group of 16 lanes must hold the same. C and D have one element in
// each register; a 16-bit one is in the half that op_sel names.
#pragma once

namespace lathe::isa::gcn {

constexpr unsigned MatrixSize = 16;

struct MatrixPosition {
  unsigned row;
  unsigned column;
};

/// How many registers hold C or D.
constexpr unsigned accumulatorWords(unsigned waveSize) {
  return MatrixSize * MatrixSize / waveSize;
}

/// The element of C or D that `lane` has in register number `word`.
constexpr MatrixPosition accumulatorPosition(unsigned lane, unsigned word, unsigned waveSize) {
  return {.row = word * (waveSize / MatrixSize) + lane / MatrixSize, .column = lane % MatrixSize};
}

} // namespace lathe::isa::gcn
