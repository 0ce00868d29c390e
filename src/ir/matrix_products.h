// The intrinsics that Op::MatrixProduct stands for. A wave computes D = A * B + C together, and
// each work-item holds a part of each matrix.
//
// The operands are A, B and C. An MFMA adds three controls that broadcast parts of A and B. A WMMA
// with 16-bit sums adds the half of each register to use. A WMMA of integers has before each
// factor whether it is signed, and at the end whether to saturate.
#pragma once

#include <cstdint>
#include <string_view>

namespace lathe::ir {

/// XF32 is a float of which ten bits of the fraction count.
enum class MatrixElement : uint8_t { F64, F32, XF32, F16, BF16, FP8, BF8, I32, I8, I4 };

constexpr unsigned bitsOf(MatrixElement element) {
  constexpr uint8_t Bits[] = {64, 32, 32, 16, 16, 8, 8, 32, 8, 4};
  return Bits[static_cast<unsigned>(element)];
}

struct MatrixProduct {
  /// Without "llvm.amdgcn.".
  std::string_view name;
  /// A has `side` rows and `depth` columns, and the sums are square.
  uint8_t side;
  uint8_t depth;
  /// How many products are computed at once.
  uint8_t blocks;
  MatrixElement sum;
  MatrixElement left;
  MatrixElement right = left;

  constexpr bool isWmma() const { return name.starts_with("wmma"); }
  constexpr bool statesSigns() const { return isWmma() && sum == MatrixElement::I32; }
  /// The position of A (0), B (1) or C (2) among the operands.
  constexpr unsigned operandIndex(unsigned matrix) const {
    return !statesSigns() ? matrix : matrix == 2 ? 4 : 2 * matrix + 1;
  }
};

// The namespace keeps the elements' names apart from those of the IR's types.
namespace matrices {
using enum MatrixElement;
inline constexpr MatrixProduct MatrixProducts[] = {
    {"wmma.f32.16x16x16.f16", 16, 16, 1, F32, F16},
    {"wmma.f32.16x16x16.bf16", 16, 16, 1, F32, BF16},
    {"wmma.f16.16x16x16.f16", 16, 16, 1, F16, F16},
    {"wmma.bf16.16x16x16.bf16", 16, 16, 1, BF16, BF16},
    {"wmma.i32.16x16x16.iu8", 16, 16, 1, I32, I8},
    {"wmma.i32.16x16x16.iu4", 16, 16, 1, I32, I4},
    {"wmma.i32.16x16x32.iu4", 16, 32, 1, I32, I4},
    {"wmma.f32.16x16x16.fp8.fp8", 16, 16, 1, F32, FP8, FP8},
    {"wmma.f32.16x16x16.fp8.bf8", 16, 16, 1, F32, FP8, BF8},
    {"wmma.f32.16x16x16.bf8.fp8", 16, 16, 1, F32, BF8, FP8},
    {"wmma.f32.16x16x16.bf8.bf8", 16, 16, 1, F32, BF8, BF8},

    {"mfma.f32.32x32x1f32", 32, 1, 2, F32, F32},
    {"mfma.f32.16x16x1f32", 16, 1, 4, F32, F32},
    {"mfma.f32.4x4x1f32", 4, 1, 16, F32, F32},
    {"mfma.f32.32x32x2f32", 32, 2, 1, F32, F32},
    {"mfma.f32.16x16x4f32", 16, 4, 1, F32, F32},
    {"mfma.f32.32x32x4f16", 32, 4, 2, F32, F16},
    {"mfma.f32.16x16x4f16", 16, 4, 4, F32, F16},
    {"mfma.f32.4x4x4f16", 4, 4, 16, F32, F16},
    {"mfma.f32.32x32x8f16", 32, 8, 1, F32, F16},
    {"mfma.f32.16x16x16f16", 16, 16, 1, F32, F16},
    {"mfma.f32.32x32x2bf16", 32, 2, 2, F32, BF16},
    {"mfma.f32.16x16x2bf16", 16, 2, 4, F32, BF16},
    {"mfma.f32.4x4x2bf16", 4, 2, 16, F32, BF16},
    {"mfma.f32.32x32x4bf16", 32, 4, 1, F32, BF16},
    {"mfma.f32.16x16x8bf16", 16, 8, 1, F32, BF16},
    {"mfma.f32.32x32x4bf16.1k", 32, 4, 2, F32, BF16},
    {"mfma.f32.16x16x4bf16.1k", 16, 4, 4, F32, BF16},
    {"mfma.f32.4x4x4bf16.1k", 4, 4, 16, F32, BF16},
    {"mfma.f32.32x32x8bf16.1k", 32, 8, 1, F32, BF16},
    {"mfma.f32.16x16x16bf16.1k", 16, 16, 1, F32, BF16},
    {"mfma.i32.32x32x4i8", 32, 4, 2, I32, I8},
    {"mfma.i32.16x16x4i8", 16, 4, 4, I32, I8},
    {"mfma.i32.4x4x4i8", 4, 4, 16, I32, I8},
    {"mfma.i32.32x32x8i8", 32, 8, 1, I32, I8},
    {"mfma.i32.16x16x16i8", 16, 16, 1, I32, I8},
    {"mfma.i32.32x32x16.i8", 32, 16, 1, I32, I8},
    {"mfma.i32.16x16x32.i8", 16, 32, 1, I32, I8},
    {"mfma.f64.16x16x4f64", 16, 4, 1, F64, F64},
    {"mfma.f64.4x4x4f64", 4, 4, 4, F64, F64},
    {"mfma.f32.32x32x4.xf32", 32, 4, 1, F32, XF32},
    {"mfma.f32.16x16x8.xf32", 16, 8, 1, F32, XF32},
    {"mfma.f32.32x32x16.fp8.fp8", 32, 16, 1, F32, FP8, FP8},
    {"mfma.f32.32x32x16.fp8.bf8", 32, 16, 1, F32, FP8, BF8},
    {"mfma.f32.32x32x16.bf8.fp8", 32, 16, 1, F32, BF8, FP8},
    {"mfma.f32.32x32x16.bf8.bf8", 32, 16, 1, F32, BF8, BF8},
    {"mfma.f32.16x16x32.fp8.fp8", 16, 32, 1, F32, FP8, FP8},
    {"mfma.f32.16x16x32.fp8.bf8", 16, 32, 1, F32, FP8, BF8},
    {"mfma.f32.16x16x32.bf8.fp8", 16, 32, 1, F32, BF8, FP8},
    {"mfma.f32.16x16x32.bf8.bf8", 16, 32, 1, F32, BF8, BF8}};
} // namespace matrices

using matrices::MatrixProducts;

} // namespace lathe::ir
