#include "codegen/gcn/select/memory_opcodes.h"

#include <llvm/ADT/STLExtras.h>

namespace lathe::codegen::gcn {
namespace {

using ir::AtomicOp;
using isa::gcn::Format;
using isa::gcn::Opcode;
using enum Opcode;

/// By format: Ds, Global, Scratch, Flat, Mubuf.
using ByFormat = std::array<Opcode, 5>;

Opcode pick(const ByFormat &row, Format format) {
  return row[static_cast<unsigned>(format) - static_cast<unsigned>(Format::Ds)];
}

/// For 32 and for 64 bits.
struct AtomicRow {
  std::optional<AtomicOp> op;
  Opcode lds[2];
  Opcode ldsReturning[2];
  Opcode global[2];
  Opcode flat[2];
  Opcode buffer[2];
};

#define LATHE_ATOMIC(op, name, kind)                                                               \
  {AtomicOp::op,                                                                                   \
   {ds_##name##_##kind##32, ds_##name##_##kind##64},                                               \
   {ds_##name##_rtn_##kind##32, ds_##name##_rtn_##kind##64},                                       \
   {global_atomic_##name##_##kind##32, global_atomic_##name##_##kind##64},                         \
   {flat_atomic_##name##_##kind##32, flat_atomic_##name##_##kind##64},                             \
   {buffer_atomic_##name##_##kind##32, buffer_atomic_##name##_##kind##64}}

constexpr AtomicRow Atomics[] = {LATHE_ATOMIC(Add, add, u),
                                 LATHE_ATOMIC(Sub, sub, u),
                                 LATHE_ATOMIC(And, and, b),
                                 LATHE_ATOMIC(Or, or, b),
                                 LATHE_ATOMIC(Xor, xor, b),
                                 LATHE_ATOMIC(Max, max, i),
                                 LATHE_ATOMIC(Min, min, i),
                                 LATHE_ATOMIC(UMax, max, u),
                                 LATHE_ATOMIC(UMin, min, u),
                                 LATHE_ATOMIC(UIncWrap, inc, u),
                                 LATHE_ATOMIC(UDecWrap, dec, u),
                                 {AtomicOp::FAdd,
                                  {ds_add_f32},
                                  {ds_add_rtn_f32},
                                  {global_atomic_add_f32},
                                  {flat_atomic_add_f32}},
                                 {AtomicOp::Xchg,
                                  {ds_storexchg_rtn_b32, ds_storexchg_rtn_b64},
                                  {ds_storexchg_rtn_b32, ds_storexchg_rtn_b64},
                                  {global_atomic_swap_b32, global_atomic_swap_b64},
                                  {flat_atomic_swap_b32, flat_atomic_swap_b64},
                                  {buffer_atomic_swap_b32, buffer_atomic_swap_b64}},
                                 {std::nullopt,
                                  {ds_cmpstore_b32, ds_cmpstore_b64},
                                  {ds_cmpstore_rtn_b32, ds_cmpstore_rtn_b64},
                                  {global_atomic_cmpswap_b32, global_atomic_cmpswap_b64},
                                  {flat_atomic_cmpswap_b32, flat_atomic_cmpswap_b64},
                                  {buffer_atomic_cmpswap_b32, buffer_atomic_cmpswap_b64}}};

#undef LATHE_ATOMIC

} // namespace

Opcode loadOpcode(Format format, unsigned bytes, bool signExtends) {
  static constexpr ByFormat Unsigned[] = {
      {ds_load_u8, global_load_u8, scratch_load_u8, flat_load_u8, buffer_load_u8},
      {ds_load_u16, global_load_u16, scratch_load_u16, flat_load_u16, buffer_load_u16}};
  static constexpr ByFormat Signed[] = {
      {ds_load_i8, global_load_i8, scratch_load_i8, flat_load_i8, buffer_load_i8},
      {ds_load_i16, global_load_i16, scratch_load_i16, flat_load_i16, buffer_load_i16}};
  static constexpr ByFormat Words[] = {
      {ds_load_b32, global_load_b32, scratch_load_b32, flat_load_b32, buffer_load_b32},
      {ds_load_b64, global_load_b64, scratch_load_b64, flat_load_b64, buffer_load_b64},
      {ds_load_b96, global_load_b96, scratch_load_b96, flat_load_b96, buffer_load_b96},
      {ds_load_b128, global_load_b128, scratch_load_b128, flat_load_b128, buffer_load_b128}};
  if (bytes >= 4)
    return pick(Words[bytes / 4 - 1], format);
  return pick(signExtends ? Signed[bytes - 1] : Unsigned[bytes - 1], format);
}

Opcode storeOpcode(Format format, unsigned bytes, bool fromHighHalf) {
  static constexpr ByFormat Low[] = {
      {ds_store_b8, global_store_b8, scratch_store_b8, flat_store_b8, buffer_store_b8},
      {ds_store_b16, global_store_b16, scratch_store_b16, flat_store_b16, buffer_store_b16}};
  static constexpr ByFormat High[] = {
      {ds_store_b8_d16_hi, global_store_d16_hi_b8, scratch_store_d16_hi_b8, flat_store_d16_hi_b8,
       buffer_store_d16_hi_b8},
      {ds_store_b16_d16_hi, global_store_d16_hi_b16, scratch_store_d16_hi_b16,
       flat_store_d16_hi_b16, buffer_store_d16_hi_b16}};
  static constexpr ByFormat Words[] = {
      {ds_store_b32, global_store_b32, scratch_store_b32, flat_store_b32, buffer_store_b32},
      {ds_store_b64, global_store_b64, scratch_store_b64, flat_store_b64, buffer_store_b64},
      {ds_store_b96, global_store_b96, scratch_store_b96, flat_store_b96, buffer_store_b96},
      {ds_store_b128, global_store_b128, scratch_store_b128, flat_store_b128, buffer_store_b128}};
  if (bytes >= 4)
    return pick(Words[bytes / 4 - 1], format);
  return pick(fromHighHalf ? High[bytes - 1] : Low[bytes - 1], format);
}

Opcode scalarLoadOpcode(unsigned words, bool fromBuffer) {
  static constexpr Opcode Plain[] = {s_load_b32, s_load_b64, s_load_b128, s_load_b256, s_load_b512};
  static constexpr Opcode Buffer[] = {s_buffer_load_b32, s_buffer_load_b64, s_buffer_load_b128,
                                      s_buffer_load_b256, s_buffer_load_b512};
  return (fromBuffer ? Buffer : Plain)[llvm::countr_zero(words)];
}

Opcode atomicOpcode(Format format, std::optional<AtomicOp> op, unsigned words, bool returns) {
  const AtomicRow &row =
      *llvm::find_if(Atomics, [op](const AtomicRow &candidate) { return candidate.op == op; });
  if (format == Format::Ds)
    return (returns ? row.ldsReturning : row.lds)[words - 1];
  if (format == Format::Mubuf)
    return row.buffer[words - 1];
  return (format == Format::Global ? row.global : row.flat)[words - 1];
}

} // namespace lathe::codegen::gcn
